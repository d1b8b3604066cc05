#include "analyzer/ingest/source.h"
#include "analyzer/load/load.h"
#include "cli/database.h"
#include "tests/support/perf_writer.h"
#include "tests/unit/analyzer/ingest/events.h"
#include "tests/unit/story.h"

#define IN_HARDIRQ 0x09
#define OUT PERF_RECORD_MISC_SWITCH_OUT
#define PREEMPTED (OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
#define TIMES                                                                                    \
	"SELECT tid, running_ns, runnable_ns, unknown_ns FROM thread_summary JOIN thread USING " \
	"(utid) ORDER BY tid"

#define MISSED_COMMAND "SELECT count(*) FROM warning WHERE text LIKE '%whole machine%--select%'"

static struct store *load_bytes(struct slice bytes)
{
	AUTO(fd) int fd = memory_file(bytes);
	AUTO(source) struct source *source = NULL;
	struct store *store = NULL;
	struct error err = { 0 };

	if (database_create(NULL, &store, &err) == 0 &&
	    source_open(fd, "input", &source, &err) == 0 &&
	    load_recording(store, source, &(struct load_options){ .name = "input" }, &err) == 0)
		focus_set(store, &(struct focus_request){ 0 }, true, &err);
	ASSERT_TEXT(err.text, "");
	return store;
}

static struct store *load(const struct perf_writer *writer)
{
	AUTO(buffer) struct buffer file = perf_writer_finish(writer);

	return load_bytes(buffer_slice(&file));
}

static void add_dummy(struct perf_writer *writer, uint64_t flags)
{
	perf_writer_attr(writer,
			 (struct writer_attr){ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 1, flags });
}

/* CPU 1's records come a round before the earlier ones of CPU 0. */
static void write_two_cpus(struct perf_writer *writer)
{
	perf_writer_sched(writer, 0);
	perf_writer_waking(writer, AT(150, 1, 0, 0), 0, IN_HARDIRQ, 7);
	perf_writer_switch(writer, AT(170, 1, 0, 0), 0, 7, NULL);
	perf_writer_switch(writer, AT(200, 1, 5, 7), 0x20, 0, NULL);
	perf_writer_end_round(writer);
	perf_writer_switch(writer, AT(100, 0, 0, 0), 0, 7, NULL);
	perf_writer_switch(writer, AT(130, 0, 5, 7), 2, 0, NULL);
	perf_writer_end_round(writer);
}

static void every_form_of_the_file_has_the_same_story(void)
{
	static const uint32_t packed_types[] = { 0, 81, 83 };

	for (unsigned form = 0; form < 4 * LENGTH_OF(packed_types); form++) {
		AUTO(perf_writer)
		struct perf_writer writer = { .big_endian = form & 1,
					      .is_piped = form & 2,
					      .packed_type = packed_types[form / 4] };

		write_two_cpus(&writer);

		AUTO(store) struct store *store = load(&writer);

		ASSERT_ROWS(store, TIMES, "7|60|20|0");
		ASSERT_ROWS(store, "SELECT ts, dur, wake_source FROM wait", "130|20|irq");
		ASSERT_ROWS(store, "SELECT pid, hostname, kernel, cpus FROM process, recording",
			    "5|generated|6.1.0|2");
	}
}

static void write_command(struct perf_writer *writer, const char *program)
{
	perf_writer_sched(writer, WRITER_MMAP);
	perf_writer_comm(writer, AT(0, 0, 10, 10), 0, "perf-exec");
	perf_writer_fork(writer, AT(50, 1, 3, 3), 4, 4); /* before perf turned the others on */
	perf_writer_switch(writer, AT(100, 0, 0, 0), 0, 10, NULL);
	perf_writer_comm(writer, AT(110, 0, 10, 10), PERF_RECORD_MISC_COMM_EXEC, program);
	perf_writer_mmap(writer, AT(111, 0, 10, 10), 0x400000, slice_of(""), "/usr/bin/make");
	perf_writer_fork(writer, AT(120, 0, 10, 10), 10, 11);
	perf_writer_fork(writer, AT(130, 0, 10, 10), 12, 12);
	perf_writer_switch(writer, AT(140, 0, 10, 10), 1, 12, NULL);
	perf_writer_comm(writer, AT(150, 0, 12, 12), PERF_RECORD_MISC_COMM_EXEC, "sh");
	perf_writer_mmap(writer, AT(151, 0, 12, 12), 0x400000, slice_of(""), "/usr/bin/dash");
	perf_writer_exit(writer, AT(160, 0, 12, 12));
	perf_writer_switch(writer, AT(170, 0, 12, 12), 0x20, 4, NULL);
	perf_writer_fork(writer, AT(900, 0, 4, 4), 5, 5); /* after it turned them off */
}

static void the_command_and_its_descendants_are_the_scope(void)
{
	AUTO(perf_writer)
	struct perf_writer writer = { .arguments = "perf sched record -o make -- make -j2" };

	write_command(&writer, "make");

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, "SELECT command, start_ts, end_ts FROM recording", "make -j2|100|170");
	ASSERT_ROWS(store,
		    "SELECT group_concat(tid || ':' || pid || ':' || t.in_scope, ' ') FROM thread "
		    "t JOIN process USING (upid)",
		    "10:10:1 11:10:1 12:12:1 4:4:0");
	ASSERT_ROWS(store, "SELECT program, start_ts, end_ts FROM process WHERE pid = 12",
		    "sh|130|170");
	ASSERT_ROWS(store, "SELECT cmdline, start_ts FROM process WHERE pid = 10", "make -j2|111");
	ASSERT_ROWS(store, "SELECT wall_ns FROM focus", "59");
	ASSERT_ROWS(store, MISSED_COMMAND, "0");
}

static void a_command_whose_exec_was_missed_has_a_warning(void)
{
	AUTO(perf_writer)
	struct perf_writer writer = { .arguments = "perf sched record -D 50 -- make" };

	perf_writer_sched(&writer, 0);
	perf_writer_comm(&writer, AT(0, 0, 10, 10), 0, "perf-exec");
	perf_writer_switch(&writer, AT(100, 0, 0, 0), 0, 10, NULL);

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, MISSED_COMMAND, "1");
}

static void a_command_that_only_sleeps_is_no_scope(void)
{
	AUTO(perf_writer) struct perf_writer writer = { .arguments = "perf sched record sleep 10" };

	write_command(&writer, "sleep");

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, "SELECT count(*), sum(in_scope) FROM thread", "4|4");
}

static void switch_records_stand_in_for_tracepoints(void)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	add_dummy(&writer, WRITER_CONTEXT_SWITCH);
	perf_writer_switch_record(&writer, AT(100, 0, 0, 0), PREEMPTED, 7);
	perf_writer_switch_record(&writer, AT(101, 0, 7, 7), 0, 0);
	perf_writer_switch_record(&writer, AT(130, 0, 7, 7), PREEMPTED, 8);
	perf_writer_switch_record(&writer, AT(150, 0, 8, 8), OUT, 7);
	perf_writer_exit(&writer, AT(155, 0, 7, 7));
	perf_writer_switch_record(&writer, AT(160, 0, -1, -1), OUT, 8);
	perf_writer_switch_record(&writer, AT(200, 0, 8, 8), OUT, 0);

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, TIMES " LIMIT 1", "7|40|20|0");
	ASSERT_ROWS(store, TIMES " LIMIT 1, 1", "8|60|0|0");
	ASSERT_ROWS(store, "SELECT ts, dur FROM wait", "150|10 200|0");
	ASSERT_ROWS(store, "SELECT end_ts FROM thread WHERE tid = 7", "160");
	ASSERT_INT(focus_of(store)->lacks_wakers, true);
}

static void between_followed_tasks_a_cpu_is_unknown_and_not_idle(void)
{
	for (int has_tracepoints = 0; has_tracepoints < 2; has_tracepoints++) {
		AUTO(perf_writer) struct perf_writer writer = { 0 };

		if (has_tracepoints)
			perf_writer_sched(&writer, 0);
		add_dummy(&writer, WRITER_CONTEXT_SWITCH | WRITER_ENABLE_ON_EXEC);
		perf_writer_switch_record(&writer, AT(100, 0, 7, 7), 0, -1);
		if (has_tracepoints)
			perf_writer_switch(&writer, AT(130, 0, 7, 7), 0, 99, NULL);
		perf_writer_switch_record(&writer, AT(130, 0, 7, 7), PREEMPTED, -1);
		perf_writer_switch_record(&writer, AT(180, 1, 7, 7), 0, -1);
		perf_writer_exit(&writer, AT(200, 1, 7, 7));

		AUTO(store) struct store *store = load(&writer);

		ASSERT_ROWS(store, TIMES, "7|50|50|0");
		ASSERT_INT(focus_of(store)->lacks_wakers, !has_tracepoints);
		ASSERT_ROWS(store, "SELECT sum(idle_ns), sum(unknown_ns) FROM cpu_summary",
			    "0|150");
	}
}

static void with_no_switch_records_the_return_of_a_followed_task_is_not_guessed(void)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	perf_writer_sched(&writer, WRITER_ENABLE_ON_EXEC);
	perf_writer_comm(&writer, AT(100, 0, 7, 7), PERF_RECORD_MISC_COMM_EXEC, "app");
	perf_writer_switch(&writer, AT(130, 0, 7, 7), 0, 99, NULL);
	perf_writer_waking(&writer, AT(180, 0, 7, 7), 7, 1, 98);
	perf_writer_exit(&writer, AT(200, 0, 7, 7));

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, TIMES, "7|50|0|50");
}

static void a_containers_pids_become_the_kernels(void)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	perf_writer_sched(&writer, 0);
	perf_writer_waking(&writer, AT(100, 0, 2, 2), 5002, 1, 60);
	perf_writer_switch(&writer, AT(105, 1, 0, 0), 0, 60, NULL);
	perf_writer_fork(&writer, AT(110, 0, 2, 2), 2, 3);
	perf_writer_waking(&writer, AT(120, 0, 2, 3), 5003, 1, 60);

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(
		store,
		"SELECT group_concat(tid) FROM thread JOIN process USING (upid) WHERE pid = 5002",
		"5002,5003");
	ASSERT_ROWS(store, "SELECT count(*) FROM thread WHERE tid < 60", "0");
}

static void a_loss_begins_at_its_cpus_last_record(void)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	perf_writer_sched(&writer, 0);
	perf_writer_switch(&writer, AT(100, 0, 0, 0), 0, 7, NULL);
	perf_writer_lost(&writer, AT(181, 0, 7, 7), 12);
	perf_writer_switch(&writer, AT(180, 0, 7, 7), 1, 0, NULL);
	perf_writer_switch(&writer, AT(200, 1, 0, 0), 0, 8, NULL);

	AUTO(store) struct store *told = load(&writer);

	ASSERT_ROWS(told, "SELECT cpu, ts, dur, lost_events FROM gap", "0|100|80|12");
	perf_writer_lost_samples(&writer, 15);

	AUTO(store) struct store *untold = load(&writer);

	ASSERT_ROWS(untold, "SELECT lost_events FROM recording", "15");
	ASSERT_ROWS(untold, "SELECT sum(dur) FROM gap WHERE cpu = 0", "100");
}

static void a_record_that_comes_too_late_is_a_loss(void)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	perf_writer_sched(&writer, 0);
	for (int round = 1; round <= 4; round++) {
		perf_writer_switch(&writer, AT(100ULL * round, 0, round, round), 0, round + 1,
				   NULL);
		perf_writer_end_round(&writer);
	}
	perf_writer_switch(&writer, AT(150, 0, 2, 2), 0, 9, NULL);

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, "SELECT count FROM anomaly WHERE name = 'time_went_backwards'", "1");
	ASSERT_ROWS(store, "SELECT cause FROM gap", "lost_events");
}

static void a_file_that_is_not_the_one_recorded_names_no_function(void)
{
	static const uint64_t chain[] = { PERF_CONTEXT_KERNEL,
					  0xffffffff81000100,
					  PERF_CONTEXT_USER,
					  0x400010,
					  0x400021,
					  0x77,
					  0x400030,
					  0 };
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	perf_writer_sched(&writer, 0);
	perf_writer_mmap(&writer, AT(0, 0, -1, 0), 0xffffffff81000000, slice_of("not this kernel"),
			 "[kernel.kallsyms]_text");
	perf_writer_mmap(&writer, AT(0, 0, 6, 6), 0x400000, slice_of("another build"),
			 "/proc/self/exe");
	perf_writer_fork(&writer, AT(50, 0, 6, 6), 7, 7);
	perf_writer_switch(&writer, AT(100, 0, 7, 7), 1, 0, chain);
	perf_writer_waking(&writer, AT(200, 0, 0, 0), 0, IN_HARDIRQ, 7);

	AUTO(store) struct store *store = load(&writer);

	ASSERT_ROWS(store, "SELECT group_concat(function) FROM stack_frame",
		    "exe+0x1010,exe+0x1020");
	ASSERT_ROWS(store, "SELECT count(*) FROM warning WHERE text LIKE '%perf archive%'", "2");
}

static void expect_refusal(const struct perf_writer *writer, const char *part)
{
	AUTO(buffer) struct buffer file = perf_writer_finish(writer);

	trace_expect_error(buffer_slice(&file), part);
}

static void what_cannot_tell_what_ran_is_refused_with_a_remedy(void)
{
	AUTO(perf_writer) struct perf_writer profile = { 0 }, sampled = { 0 };

	add_dummy(&profile, 0);
	perf_writer_comm(&profile, AT(100, 0, 7, 7), 0, "app");
	expect_refusal(&profile, "no context switches; Record them with `perf sched record");
	write_two_cpus(&sampled);
	sampled.attrs.items[WRITER_SWITCH].period = 99;
	sampled.attrs.items[WRITER_SWITCH].flags = WRITER_FREQ;
	expect_refusal(&sampled, "only a sample of the context switches; Record again");
}

static void a_file_that_is_cut_short_says_so(void)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };

	write_two_cpus(&writer);

	AUTO(buffer) struct buffer file = perf_writer_finish(&writer);

	trace_expect_error((struct slice){ file.data, 60 },
			   "ends within its header; Copy it again");
	trace_expect_error((struct slice){ file.data, 600 },
			   "the formats of its events are missing; Copy");
	memset(file.data + 48, 0, 8); /* the size of its records */
	trace_expect_error(buffer_slice(&file), "perf has not finished it");
	writer.is_piped = true;

	AUTO(buffer) struct buffer piped = perf_writer_finish(&writer);

	trace_expect_untimed((struct slice){ piped.data, piped.size - 20 },
			     "The file is cut short");
}

/* Thread 7 moves to CPU 1 and back, in records that are cut off. */
static void a_thread_may_have_run_on_a_cpu_whose_records_are_cut_off(void)
{
	AUTO(perf_writer) struct perf_writer writer = { .is_piped = true };

	perf_writer_sched(&writer, 0);
	perf_writer_switch(&writer, AT(1000000, 1, 9, 9), 1, 0, NULL);
	perf_writer_end_round(&writer);
	perf_writer_switch(&writer, AT(1000000, 0, 7, 7), 0, 8, NULL);
	perf_writer_switch(&writer, AT(2000000, 0, 8, 8), 1, 0, NULL);
	perf_writer_switch(&writer, AT(9000000, 0, 0, 0), 0, 7, NULL);
	perf_writer_switch(&writer, AT(1500000, 1, 0, 0), 0, 7, NULL);

	AUTO(buffer) struct buffer file = perf_writer_finish(&writer);
	AUTO(store) struct store *store = load_bytes((struct slice){ file.data, file.size - 20 });

	ASSERT_ROWS(store, TIMES " LIMIT 1", "7|0|0|8000000");
}

SUITE("perf_source", TEST(a_thread_may_have_run_on_a_cpu_whose_records_are_cut_off),
      TEST(every_form_of_the_file_has_the_same_story),
      TEST(the_command_and_its_descendants_are_the_scope),
      TEST(a_command_whose_exec_was_missed_has_a_warning),
      TEST(a_command_that_only_sleeps_is_no_scope), TEST(switch_records_stand_in_for_tracepoints),
      TEST(between_followed_tasks_a_cpu_is_unknown_and_not_idle),
      TEST(with_no_switch_records_the_return_of_a_followed_task_is_not_guessed),
      TEST(a_containers_pids_become_the_kernels), TEST(a_loss_begins_at_its_cpus_last_record),
      TEST(a_record_that_comes_too_late_is_a_loss),
      TEST(a_file_that_is_not_the_one_recorded_names_no_function),
      TEST(what_cannot_tell_what_ran_is_refused_with_a_remedy),
      TEST(a_file_that_is_cut_short_says_so));
