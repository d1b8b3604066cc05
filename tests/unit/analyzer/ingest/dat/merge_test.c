#include "analyzer/ingest/dat/merge.h"
#include "tests/unit/analyzer/ingest/dat/pages.h"

#define CPUS 9

struct machine {
	struct merge merge;
	struct cpu {
		struct merge_input input;
		struct encoder pages;
		size_t fetched_bytes;
	} cpus[CPUS];
};

static int fetch(struct merge_input *input, struct slice *pages, UNUSED struct error *err)
{
	struct cpu *cpu = input->context;

	if (cpu->fetched_bytes == cpu->pages.bytes.size)
		return 0;
	*pages = (struct slice){ cpu->pages.bytes.data + cpu->fetched_bytes, TEST_PAGE_BYTES };
	cpu->fetched_bytes += TEST_PAGE_BYTES;
	return 1;
}

static struct machine *machine_new(void)
{
	struct machine *machine = mem_new(1, sizeof(*machine));

	machine->merge.decoder.word_size = 8;
	formats_add(&machine->merge.decoder.formats, SOFTIRQ_EXIT_FORMAT);
	for (uint32_t i = 0; i < CPUS; i++)
		machine->cpus[i].input =
			(struct merge_input){ .cpu = i,
					      .fetch = fetch,
					      .context = &machine->cpus[i],
					      .cursor.page_size = TEST_PAGE_BYTES };
	return machine;
}

static void machine_free(struct machine *machine)
{
	for (size_t i = 0; i < CPUS; i++)
		encoder_cleanup(&machine->cpus[i].pages);
	merge_cleanup(&machine->merge);
	free(machine);
}
DEFINE_AUTO(machine)

static void expect_until(struct machine *machine, int64_t until_ts, const char *expected)
{
	AUTO(buffer) struct buffer lines = { 0 };
	const struct event *event;
	struct error err;

	for (size_t i = CPUS; i--;)
		ASSERT_INT(merge_add_input(&machine->merge, &machine->cpus[i].input, &err), 0);
	while (merge_next(&machine->merge, until_ts, &event, &err) > 0)
		events_add_line(&lines, event);
	ASSERT_TEXT(buffer_text(&lines), expected);
}

static void events_come_by_time_and_then_by_cpu(void)
{
	AUTO(machine) struct machine *machine = machine_new();
	AUTO(buffer) struct buffer expected = { 0 };
	uint64_t seed = 3;

	for (unsigned ts = 1; ts < 100; ts++) {
		for (unsigned cpu = 0; cpu < CPUS; cpu++) {
			for (unsigned vector = 0; !random_below(&seed, 2 + cpu); vector++) {
				add_softirq_page(&machine->cpus[cpu].pages, ts, vector, 0);
				buffer_printf(&expected, "%u@%u softirq_exit vector:%u\n", ts, cpu,
					      vector);
			}
		}
	}
	expect_until(machine, INT64_MAX, buffer_text(&expected));
}

static void a_loss_is_reported_where_it_begins(void)
{
	AUTO(machine) struct machine *machine = machine_new();

	add_softirq_page(&machine->cpus[0].pages, 10, 1, 0);
	add_softirq_page(&machine->cpus[0].pages, 30, 2, 5);
	add_softirq_page(&machine->cpus[1].pages, 20, 3, 6);
	machine->cpus[1].input.holds_calls = true;
	expect_until(machine, INT64_MAX,
		     "10@0 softirq_exit vector:1\n10@0 lost count:5\n"
		     "anomaly name:call_events_lost count:6\n"
		     "20@1 softirq_exit vector:3\n30@0 softirq_exit vector:2\n");
}

static void a_live_merge_takes_more_pages_and_notes(void)
{
	AUTO(machine) struct machine *machine = machine_new();
	AUTO(buffer) struct buffer note = { 0 };

	add_softirq_page(&machine->cpus[0].pages, 10, 1, 0);
	add_softirq_page(&machine->cpus[1].pages, 30, 2, 0);
	expect_until(machine, 20, "10@0 softirq_exit vector:1\n");
	add_softirq_page(&machine->cpus[0].pages, 25, 3, 0);
	note_encode(&(struct note){ .kind = NOTE_STOP, .ts = 30 }, &note);
	note_queue_add(&machine->merge.notes, buffer_slice(&note));
	expect_until(machine, 30,
		     "25@0 softirq_exit vector:3\n30 stop\n30@1 softirq_exit vector:2\n");
}

static void ticks_are_scaled_and_time_never_goes_back(void)
{
	AUTO(machine) struct machine *machine = machine_new();

	machine->merge.multiplier = 3;
	machine->merge.shift = 1;
	machine->merge.offset_ns = 1;
	add_softirq_page(&machine->cpus[0].pages, 10000000000, 1, 0);
	add_softirq_page(&machine->cpus[0].pages, 5, 2, 0);
	expect_until(machine, INT64_MAX,
		     "15000000001@0 softirq_exit vector:1\n15000000001@0 softirq_exit vector:2\n");
	ASSERT_INT(machine->merge.steps_back, 1);
}

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\n"
#define COMMON_FIELDS FIELD("char common_flags", 2, 1) FIELD("int common_pid", 4, 4)

/* clang-format off */
static const char *const scheduler_formats[] = {
	"name: sched_switch\nID: 2\nformat:\n" COMMON_FIELDS
	FIELD("char prev_comm[16]", 8, 16) FIELD("int prev_pid", 24, 4) FIELD("int prev_prio", 28, 4)
	FIELD("long prev_state", 32, 8)
	FIELD("char next_comm[16]", 40, 16) FIELD("int next_pid", 56, 4) FIELD("int next_prio", 60, 4)
	"print fmt: { 1, \"S\" }, { 2, \"D\" }",
	"name: sched_waking\nID: 3\nformat:\n" COMMON_FIELDS
	FIELD("char comm[16]", 8, 16) FIELD("int pid", 24, 4) FIELD("int target_cpu", 28, 4),
	/* These two have unusual fields, and so are in no run. */
	"name: sched_wakeup\nID: 4\nformat:\n" COMMON_FIELDS
	FIELD("char comm[16]", 8, 16) FIELD("int pid", 24, 4) FIELD("int target_cpu", 28, 4)
	FIELD("int success", 32, 4),
	"name: sched_wakeup_new\nID: 5\nformat:\n" COMMON_FIELDS
	FIELD("char comm[16]", 8, 16) FIELD("short pid", 24, 2) FIELD("int target_cpu", 28, 4),
	"name: softirq_entry\nID: 7\nformat:\n" COMMON_FIELDS FIELD("unsigned int vec", 8, 4),
};
/* clang-format on */

/* Most are switches and wake-ups. Some are of another kind, have no format or are too short. */
static void add_random_record(struct encoder *out, uint64_t *seed)
{
	uint64_t words = random_below(seed, 20) ? 16 : 1 + random_below(seed, 16);
	uint64_t id = random_below(seed, 8) ? 2 + random_below(seed, 2) : random_below(seed, 8);

	encoder_number(out, words | random_below(seed, 4) << 5, 4);
	encoder_number(out, id | random_below(seed, 256) << 16, 4);
	for (uint64_t offset = 4; offset < 4 * words; offset += 4)
		encoder_number(out,
			       offset == 32   ? random_below(seed, 5)
			       : offset == 36 ? !random_below(seed, 20)
					      : random_below(seed, 1 << 20),
			       4);
}

static void add_random_page(struct encoder *out, uint64_t ts, uint64_t *seed)
{
	AUTO(encoder) struct encoder records = { 0 };
	size_t end = out->bytes.size + TEST_PAGE_BYTES;

	for (int i = 0; i < 7; i++)
		add_random_record(&records, seed);
	encoder_number(out, ts, 8);
	encoder_number(out, records.bytes.size | (random_below(seed, 10) ? 0 : 1U << 31), 8);
	buffer_add(&out->bytes, records.bytes.data, records.bytes.size);
	while (out->bytes.size < end)
		encoder_number(out, 0, 1);
}

/* Adds a line for each event and count of a random recording. Returns the longest run. */
static int read_random_machine(uint64_t seed, __typeof__(merge_next) *next, struct buffer *lines)
{
	AUTO(machine) struct machine *machine = machine_new();
	AUTO(buffer) struct buffer notes = { 0 };
	struct merge *merge = &machine->merge;
	size_t cpus = 1 + seed % CPUS;
	const struct event *events;
	struct error err;
	int longest = 0;

	merge->decoder.trusts_states = seed % 4;
	for (size_t i = 0; i < LENGTH_OF(scheduler_formats); i++)
		formats_add(&merge->decoder.formats, scheduler_formats[i]);
	for (int64_t ts = 1; ts < 300; ts += 15) {
		for (size_t i = 0; i < cpus; i++)
			add_random_page(&machine->cpus[i].pages, ts + random_below(&seed, 8),
					&seed);
		note_encode(&(struct note){ .kind = NOTE_STOP, .ts = 3 * ts }, &notes);
	}
	note_queue_add(&merge->notes, buffer_slice(&notes));
	machine->cpus[CPUS - 1].input.instance = 1;
	for (size_t i = 0; i < cpus; i++)
		ASSERT_INT(merge_add_input(merge, &machine->cpus[i].input, &err), 0);
	for (int64_t until_ts = 50; until_ts < 400; until_ts += 50) {
		for (int count; (count = next(merge, until_ts, &events, &err)) > 0;) {
			longest = MAX(longest, count);
			for (int i = 0; i < count; i++) {
				buffer_printf(lines, "%d %d %d ", events[i].tid, events[i].pid,
					      events[i].context);
				events_add_line(lines, &events[i]);
			}
		}
		buffer_add_text(lines, "pause\n");
	}
	ARRAY_EACH(format, merge->decoder.formats.by_id)
		buffer_printf(lines, "%lld ", *format ? (long long)(*format)->count : 0);
	buffer_printf(lines, "%lld %lld %lld", (long long)merge->decoder.damaged,
		      (long long)merge->decoder.duplicates, (long long)merge->steps_back);
	return longest;
}

static void runs_have_the_same_events_as_one_at_a_time(void)
{
	for (uint64_t seed = 0; seed < 36; seed++) {
		AUTO(buffer) struct buffer singly = { 0 }, in_runs = { 0 };

		ASSERT_INT(read_random_machine(seed, merge_next, &singly), 1);
		CU_ASSERT(read_random_machine(seed, merge_next_run, &in_runs) > 1);
		ASSERT_TEXT(buffer_text(&in_runs), buffer_text(&singly));
	}
}

SUITE("merge", TEST(events_come_by_time_and_then_by_cpu), TEST(a_loss_is_reported_where_it_begins),
      TEST(a_live_merge_takes_more_pages_and_notes),
      TEST(ticks_are_scaled_and_time_never_goes_back),
      TEST(runs_have_the_same_events_as_one_at_a_time));
