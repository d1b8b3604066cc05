#include "analyzer/ingest/dat/decoder.h"
#include "common/tracefile/probe_note.h"
#include "tests/unit/analyzer/ingest/dat/pages.h"

#define WRITER_TID 7
#define STATE_LETTERS                                                                           \
	"print fmt: __print_flags(REC->prev_state, \"|\", { 0x01, \"S\" }, { 0x02, \"D\" }, { " \
	"0x80, \"I\" })"

/* An event's format and one record of it, which grow together. */
struct sample {
	struct decoder *decoder;
	struct buffer format;
	struct encoder record;
};

static void add_field(struct sample *sample, const char *type, const char *name, size_t size)
{
	buffer_printf(&sample->format, "\tfield:%s %s;\toffset:%zu;\tsize:%zu;\n", type, name,
		      sample->record.bytes.size, size);
}

static void add_number(struct sample *sample, const char *name, int64_t value, size_t size)
{
	add_field(sample, "long", name, size);
	encoder_number(&sample->record, value, size);
}

/* Adds a field that runs to the end of the record. */
static void add_text(struct sample *sample, const char *name, const char *text)
{
	add_field(sample, "char", name, 0);
	encoder_string(&sample->record, text);
}

static struct sample sample_new(const char *name, bool big_endian, uint8_t flags)
{
	struct sample sample = { mem_new(1, sizeof(struct decoder)),
				 .record.big_endian = big_endian };

	sample.decoder->big_endian = big_endian;
	sample.decoder->word_size = 8;
	buffer_printf(&sample.format, "name: %s\nID: 300\nformat:\n", name);
	add_number(&sample, "common_type", 300, 2);
	add_number(&sample, "common_flags", flags, 1);
	add_number(&sample, "common_preempt_count", 0, 1);
	add_number(&sample, "common_pid", WRITER_TID, 4);
	return sample;
}

static void sample_cleanup(struct sample *sample)
{
	decoder_cleanup(sample->decoder);
	free(sample->decoder);
	buffer_cleanup(&sample->format);
	encoder_cleanup(&sample->record);
}

static const struct event *decode(struct sample *sample, uint32_t instance, struct event *event)
{
	memset(event, 0, sizeof(*event));
	formats_add(&sample->decoder->formats, buffer_text(&sample->format));
	decoder_decode(sample->decoder, instance, buffer_slice(&sample->record.bytes), event);
	return event;
}

/* `fields` are "NAME=NUMBER" with spaces between; the last may be "NAME:TEXT". */
static void expect(const char *name, const char *fields, const char *expected)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO(sample) struct sample sample = sample_new(name, big_endian, 0);
		struct event event;

		for (const char *at = fields; *at; at += strspn(at, " ")) {
			size_t size = strcspn(at, "=:");
			AUTO(mem) char *field = mem_copy(at, size);
			char *end;

			if (at[size] == ':') {
				add_text(&sample, field, at + size + 1);
				break;
			}
			add_number(&sample, field, strtoll(at + size + 1, &end, 0),
				   big_endian ? 4 : 8);
			at = end;
		}
		ASSERT_EVENT(decode(&sample, 0, &event), expected);
		ASSERT_INT(event.tid, WRITER_TID);
	}
}

static void fields_are_taken_by_name_in_any_order_size_and_byte_order(void)
{
	expect("sched_waking", "target_cpu=3 pid=9 comm:cc",
	       "waking target_tid:9 target_cpu:3 name:cc");
	expect("sched_wakeup", "pid=9 success=0", "other");
	expect("sched_migrate_task", "pid=9 dest_cpu=2 orig_cpu=1",
	       "migrate target_tid:9 from_cpu:1 to_cpu:2");
	expect("task_newtask", "pid=9 clone_flags=0x3d0f00 comm:sh",
	       "fork parent_tid:7 child_tid:9 thread:true name:sh");
	expect("sched_process_fork", "parent_pid=8 child_pid=9",
	       "fork parent_tid:8 child_tid:9 thread:null");
	expect("sched_process_exec", "pid=9 filename:/bin/cc",
	       "exec target_tid:9 old_tid:9 path:/bin/cc");
	expect("task_rename", "newcomm:cc", "rename target_tid:7 name:cc");
	expect("sys_enter_exit_group", "error_code=3", "exit_call code:3 whole_process:true");
	expect("sys_enter_exit", "error_code=3", "exit_call code:3 whole_process:false");
	expect("signal_generate", "sig=17 pid=9 result=1",
	       "signal_sent signal:17 target_tid:9 effective:false");
	expect("signal_generate", "sig=17 pid=9 result=4",
	       "signal_sent signal:17 target_tid:9 effective:true");
	expect("signal_deliver", "sig=9 sa_handler=0",
	       "signal_taken signal:9 target_tid:7 effective:true");
	expect("irq_handler_entry", "irq=24 name:nvme", "irq_enter irq:24 name:nvme");
	expect("hrtimer_expire_entry", "", "timer_enter");
	expect("cpu_idle", "state=0xffffffff cpu_id=2", "cpu_idle target_cpu:2 state:-1");
	expect("block_rq_complete", "dev=0x800010 sector=2048 nr_sector=8 errors=-5 rwbs:WS",
	       "block_complete major:8 minor:16 sector:2048 sectors:8 error:-5 operation:WS");
}

static void writes_to_trace_marker_become_their_events(void)
{
	expect("print", "buf:hello\n", "mark target_tid:7 text:hello");
	expect("print", "buf:percept: stop\n", "stop");
	expect("print", "buf:percept: command\n", "scope pid:7 role:command");
	expect("print", "buf:percept: mark 9 1/1 a|b\n", "mark target_tid:9 text:a data:b");
	expect("print", "buf:percept: mark 9 2/2 rest\n", "other");
}

static enum task_state state_of(int64_t value, const char *print_format)
{
	AUTO(sample) struct sample sample = sample_new("sched_switch", false, 0);
	struct event event;

	add_number(&sample, "prev_pid", WRITER_TID, 4);
	add_number(&sample, "prev_state", value, 8);
	add_number(&sample, "next_pid", 0, 2);
	buffer_add_text(&sample.format, print_format);
	return decode(&sample, 0, &event)->sched_switch.prev_state;
}

static void a_state_means_what_the_files_own_format_says(void)
{
	ASSERT_INT(state_of(0x02, STATE_LETTERS), TASK_BLOCKED);
	ASSERT_INT(state_of(0x80, STATE_LETTERS), TASK_IDLE);
	ASSERT_INT(state_of(0x100, STATE_LETTERS), TASK_PREEMPTED);
	ASSERT_INT(state_of(0x01, "print fmt: { 1, \"D\" }"), TASK_BLOCKED);
	ASSERT_INT(state_of(0x01, "print fmt: { 1, \"Q\" }"), TASK_NOT_KNOWN);
	ASSERT_INT(state_of(0x20, ""), TASK_ZOMBIE);
	ASSERT_INT(state_of(-1, STATE_LETTERS), TASK_NOT_KNOWN);
}

static enum event_context context_of(uint8_t flags)
{
	AUTO(sample) struct sample sample = sample_new("timer_expire_exit", false, flags);
	struct event event;

	return decode(&sample, 0, &event)->context;
}

static void the_flags_give_the_context(void)
{
	ASSERT_INT(context_of(0x01), CONTEXT_TASK);
	ASSERT_INT(context_of(0x10), CONTEXT_SOFTIRQ);
	ASSERT_INT(context_of(0x18), CONTEXT_HARDIRQ);
	ASSERT_INT(context_of(0x40), CONTEXT_HARDIRQ);
}

static void expect_located(const char *type, uint32_t start, uint32_t size, const char *expected)
{
	AUTO(sample) struct sample sample = sample_new("sched_process_exec", false, 0);
	struct event event;

	add_number(&sample, "pid", 9, 4);
	add_field(&sample, type, "filename", 4);
	encoder_number(&sample.record, size << 16 | start, 4);
	encoder_string(&sample.record, "/bin/cc");
	ASSERT_SLICE(decode(&sample, 0, &event)->exec.path, expected);
}

static void a_located_string_must_lie_within_its_record(void)
{
	expect_located("__data_loc char[]", 16, 8, "/bin/cc");
	expect_located("__rel_loc char[]", 0, 8, "/bin/cc");
	expect_located("__data_loc char[]", 16, 9, "");
}

static void a_stack_has_the_functions_that_made_the_calls(void)
{
	AUTO(sample) struct sample sample = sample_new("kernel_stack", false, 0);
	struct event event;

	buffer_add_text(&sample.decoder->kallsyms.text, "1000 T schedule\n2000 T pipe_read\n");
	kallsyms_index(&sample.decoder->kallsyms);
	add_number(&sample, "size", 3, 4);
	add_number(&sample, "caller", 0x2000, 8);
	encoder_number(&sample.record, 0x10, 8);
	encoder_number(&sample.record, 0x2001, 8);
	encoder_number(&sample.record, 0x1001, 8); /* past the stack's size */
	ASSERT_EVENT(decode(&sample, 0, &event), "stack functions:[schedule pipe_read]");
}

static void records_that_cannot_be_used_are_counted(void)
{
	AUTO(sample) struct sample sample = sample_new("softirq_exit", false, 0);
	struct event event;

	add_number(&sample, "vec", 1, 4);
	ASSERT_EVENT(decode(&sample, 0, &event), "softirq_exit vector:1");
	ASSERT_EVENT(decode(&sample, 1, &event), "other");
	buffer_truncate(&sample.record.bytes, 11);
	ASSERT_EVENT(decode(&sample, 0, &event), "other");
	sample.record.bytes.data[0]++;
	ASSERT_EVENT(decode(&sample, 0, &event), "other");
	buffer_truncate(&sample.record.bytes, 4);
	ASSERT_EVENT(decode(&sample, 0, &event), "other");
	ASSERT_INT(sample.decoder->duplicates, 1);
	ASSERT_INT(sample.decoder->unknown, 1);
	ASSERT_INT(sample.decoder->damaged, 2);
}

static void a_probes_record_is_a_call_once_its_note_has_come(void)
{
	struct probe_note probe = { PROBE_NOTE_FUNCTION,
				    .function = { 299, 300, 0x100, 8, "handle", ":int", "" } };
	AUTO(sample) struct sample sample = sample_new("handle_return", false, 0);
	AUTO(buffer) struct buffer bytes = { 0 };
	struct note note = probe_note_pack(&probe, &bytes);
	struct event event;

	add_number(&sample, "result", -2, 4);
	add_number(&sample, "sp", 104, 8);
	ASSERT_EVENT(decode(&sample, 0, &event), "other");
	decoder_add_probe(sample.decoder, &note);
	ASSERT_EVENT(
		decode(&sample, 0, &event),
		"call_exit function:handle stack_pointer:96 span:false result:-2 rejected:false");
	buffer_truncate(&sample.record.bytes, 16);
	ASSERT_EVENT(decode(&sample, 0, &event), "other");
	ASSERT_INT(sample.decoder->damaged, 1);
}

SUITE("decoder", TEST(fields_are_taken_by_name_in_any_order_size_and_byte_order),
      TEST(writes_to_trace_marker_become_their_events),
      TEST(a_state_means_what_the_files_own_format_says), TEST(the_flags_give_the_context),
      TEST(a_located_string_must_lie_within_its_record),
      TEST(a_stack_has_the_functions_that_made_the_calls),
      TEST(records_that_cannot_be_used_are_counted),
      TEST(a_probes_record_is_a_call_once_its_note_has_come));
