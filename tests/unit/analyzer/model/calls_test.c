/* Stories of entries and returns. An ended call is written "name@start+duration/depth". */
#include <inttypes.h>

#include "analyzer/model/calls.h"
#include "common/base/buffer.h"
#include "tests/unit/suite.h"

#define ALICE 10
#define BOB 11

struct tale {
	struct calls *calls;
	struct buffer ended;
};

static void write_down(void *context, const struct call *call)
{
	struct buffer *out = context;

	buffer_printf(out, "%.*s@%" PRId64, (int)call->function.size, call->function.data,
		      call->ts);
	if (call->dur == EVENT_UNKNOWN)
		buffer_add_text(out, "+?");
	else
		buffer_printf(out, "+%" PRId64, call->dur);
	buffer_printf(out, "/%u%s ", call->depth, call->is_recursive ? "r" : "");
}

static void begin(struct tale *tale)
{
	*tale = (struct tale){ 0 };
	tale->calls =
		calls_new((struct calls_sink){ .ended = write_down, .context = &tale->ended });
}

static void expect(struct tale *tale, const char *expected)
{
	calls_finish(tale->calls);
	ASSERT_TEXT(buffer_text(&tale->ended), expected);
	calls_free(tale->calls);
	buffer_cleanup(&tale->ended);
}

/* A stack pointer of 0 makes it a span. */
static struct event call_event(enum event_type type, int64_t ts, int32_t tid, const char *name,
			       uint64_t stack_pointer)
{
	return (struct event){ .ts = ts,
			       .type = type,
			       .tid = tid,
			       .call = { .function = slice_of(name),
					 .stack_pointer = stack_pointer,
					 .is_span = !stack_pointer } };
}

static void enters(struct tale *tale, int64_t ts, int32_t tid, const char *name, uint64_t sp)
{
	struct event event = call_event(EVENT_CALL_ENTER, ts, tid, name, sp);

	calls_feed(tale->calls, &event, 0, 0);
}

static void returns(struct tale *tale, int64_t ts, int32_t tid, const char *name, uint64_t sp)
{
	struct event event = call_event(EVENT_CALL_EXIT, ts, tid, name, sp);

	calls_feed(tale->calls, &event, 0, 0);
}

static void threads_never_end_each_others_calls(void)
{
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	returns(&tale, 2, BOB, "f", 900);
	enters(&tale, 3, BOB, "f", 900);
	returns(&tale, 7, ALICE, "f", 900);
	expect(&tale, "f@1+6/0 f@3+?/0 ");
}

static void inner_calls_of_a_recursion_are_marked(void)
{
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	enters(&tale, 2, ALICE, "g", 800);
	enters(&tale, 3, ALICE, "f", 700);
	returns(&tale, 4, ALICE, "f", 700);
	returns(&tale, 5, ALICE, "g", 800);
	returns(&tale, 6, ALICE, "f", 900);
	expect(&tale, "f@3+1/2r g@2+3/1 f@1+5/0 ");
}

static void a_return_that_was_filtered_at_entry_ends_nothing(void)
{
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	returns(&tale, 4, ALICE, "f", 700);
	returns(&tale, 6, ALICE, "f", 900);
	expect(&tale, "f@1+5/0 ");
}

static void a_longjmp_leaves_calls_unfinished(void)
{
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	enters(&tale, 2, ALICE, "g", 800);
	enters(&tale, 3, ALICE, "g", 800);
	returns(&tale, 9, ALICE, "f", 900);
	expect(&tale, "g@2+?/1 g@3+?/1 f@1+8/0 ");
}

static void a_tail_call_is_inside_its_caller(void)
{
	struct event jump = call_event(EVENT_CALL_ENTER, 2, ALICE, "g", 900);
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	jump.call.is_tail_call = true;
	calls_feed(tale.calls, &jump, 0, 0);
	returns(&tale, 5, ALICE, "g", 900);
	returns(&tale, 6, ALICE, "f", 900);
	expect(&tale, "g@2+3/1 f@1+5/0 ");
}

static void a_tail_call_ends_with_its_caller_though_its_return_comes_second(void)
{
	struct event jump = call_event(EVENT_CALL_ENTER, 2, ALICE, "g", 900);
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	jump.call.is_tail_call = true;
	calls_feed(tale.calls, &jump, 0, 0);
	returns(&tale, 5, ALICE, "f", 900);
	returns(&tale, 6, ALICE, "g", 900);
	expect(&tale, "f@1+4/0 g@2+3/1 ");
}

static void a_goroutines_call_ends_on_any_thread_of_its_own_process(void)
{
	const struct {
		enum event_type type;
		int32_t tid;
		uint64_t goroutine;
		uint32_t process;
	} steps[] = {
		{ EVENT_CALL_ENTER, ALICE, 0xc000001000, 1 },
		{ EVENT_CALL_ENTER, ALICE, 0xc000002000, 1 },
		{ EVENT_CALL_EXIT, 99, 0xc000001000, 2 },
		{ EVENT_CALL_EXIT, BOB, 0xc000001000, 1 },
	};
	struct tale tale;

	begin(&tale);
	for (size_t i = 0; i < LENGTH_OF(steps); i++) {
		struct event event = call_event(steps[i].type, (int64_t)i, steps[i].tid, "f", -96);

		event.call.goroutine = steps[i].goroutine;
		calls_feed(tale.calls, &event, 0, steps[i].process);
	}
	expect(&tale, "f@0+3/0 f@1+?/0 ");
}

static void a_span_may_outlive_the_call_that_began_it(void)
{
	struct tale tale;

	begin(&tale);
	enters(&tale, 1, ALICE, "f", 900);
	enters(&tale, 2, ALICE, "request", 0);
	returns(&tale, 3, ALICE, "f", 900);
	returns(&tale, 8, ALICE, "", 0);
	returns(&tale, 9, ALICE, "", 0);
	expect(&tale, "f@1+2/0 request@2+6/1 ");
}

static void no_call_is_paired_across_a_loss_or_a_reused_tid(void)
{
	const struct event breaks[] = {
		{ .type = EVENT_EXIT, .named.tid = ALICE },
		{ .type = EVENT_ANOMALY, .count.name = slice_of(ANOMALY_CALL_EVENTS_LOST) },
	};

	for (size_t i = 0; i < LENGTH_OF(breaks); i++) {
		struct tale tale;

		begin(&tale);
		enters(&tale, 1, ALICE, "f", 900);
		calls_feed(tale.calls, &breaks[i], 0, 0);
		returns(&tale, 6, ALICE, "f", 900);
		expect(&tale, "f@1+?/0 ");
	}
}

static void count_end(void *context, const struct call *call)
{
	++*(int64_t *)context;
	CU_ASSERT(call->depth < CALLS_MAX_DEPTH && call->dur >= EVENT_UNKNOWN);
}

static void every_entry_ends_exactly_once(void)
{
	int64_t entries = 0, ends = 0;
	AUTO(calls)
	struct calls *calls =
		calls_new((struct calls_sink){ .ended = count_end, .context = &ends });
	uint64_t seed = 1;

	for (int64_t ts = 0; ts < 50000; ts++) {
		bool is_entry = random_below(&seed, 5) < 3;
		struct event event = call_event(is_entry ? EVENT_CALL_ENTER : EVENT_CALL_EXIT, ts,
						ALICE + (int32_t)random_below(&seed, 2),
						random_below(&seed, 2) ? "f" : "g",
						random_below(&seed, 4) * 100);

		entries += is_entry;
		calls_feed(calls, &event, 0, 0);
	}
	calls_finish(calls);
	ASSERT_INT(ends, entries);
}

SUITE("calls", TEST(threads_never_end_each_others_calls),
      TEST(inner_calls_of_a_recursion_are_marked),
      TEST(a_return_that_was_filtered_at_entry_ends_nothing),
      TEST(a_longjmp_leaves_calls_unfinished), TEST(a_tail_call_is_inside_its_caller),
      TEST(a_tail_call_ends_with_its_caller_though_its_return_comes_second),
      TEST(a_goroutines_call_ends_on_any_thread_of_its_own_process),
      TEST(a_span_may_outlive_the_call_that_began_it),
      TEST(no_call_is_paired_across_a_loss_or_a_reused_tid), TEST(every_entry_ends_exactly_once));
