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

SUITE("merge", TEST(events_come_by_time_and_then_by_cpu), TEST(a_loss_is_reported_where_it_begins),
      TEST(a_live_merge_takes_more_pages_and_notes),
      TEST(ticks_are_scaled_and_time_never_goes_back));
