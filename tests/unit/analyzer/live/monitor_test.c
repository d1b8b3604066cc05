#include <inttypes.h>

#include "analyzer/ingest/jsonl/writer.h"
#include "common/base/units.h"
#include "tests/unit/analyzer/live/play.h"

#define ROUNDS 40
#define MAX_SIMULATED_CPUS 4
#define FIRST_SIMULATED_TID 100
#define MAX_SIMULATED_TASKS 4096
#define DERIVED_SUMS                                                                             \
	"SELECT tid, running_ns, runnable_ns, voluntary + involuntary, delay_count, "            \
	"coalesce(delay_max_ns, 0) FROM thread_summary JOIN thread USING (utid) WHERE in_scope " \
	"ORDER BY tid"
#define DERIVED_CPUS                                                                              \
	"SELECT cpu, scope_ns, outside_ns FROM cpu_summary WHERE scope_ns + outside_ns ORDER BY " \
	"cpu"
#define DERIVED_CALLS                                                                     \
	"SELECT id, running_ns, runnable_ns, blocked_ns FROM call WHERE dur IS NOT NULL " \
	"ORDER BY ts + dur, id"

struct sums {
	int64_t running_ns, runnable_ns, switches, delays, max_delay_ns;
	bool is_seen;
};

/* What the seconds add up to. */
struct tally {
	struct sums by_tid[MAX_SIMULATED_TASKS];
	struct cpu_totals cpus[MAX_SIMULATED_CPUS];
};

static void end_second(struct monitor *monitor, int64_t ts, struct tally *tally)
{
	monitor_close_second(monitor, ts);
	CU_ASSERT_FATAL(monitor->cpus.count <= MAX_SIMULATED_CPUS);
	for (size_t cpu = 0; cpu < monitor->cpus.count; cpu++) {
		tally->cpus[cpu].scope_ns += monitor->cpus.items[cpu].scope_ns;
		tally->cpus[cpu].outside_ns += monitor->cpus.items[cpu].outside_ns;
	}
	for (uint32_t utid = 1; utid < monitor->model->threads.count; utid++) {
		const struct live_thread *thread = &monitor->threads.items[utid];
		int32_t index = monitor->model->threads.items[utid].tid - FIRST_SIMULATED_TID;

		if (index < 0 || !monitor_in_scope(monitor, utid))
			continue;
		CU_ASSERT_FATAL(index < MAX_SIMULATED_TASKS);

		struct sums *sums = &tally->by_tid[index];

		sums->is_seen = true;
		sums->running_ns += live_thread_ns(thread, ACTIVITY_RUNNING);
		sums->runnable_ns += live_thread_ns(thread, ACTIVITY_RUNNABLE);
		sums->switches += thread->second.voluntary + thread->second.involuntary;
		sums->delays += thread->second.delays.count;
		sums->max_delay_ns = MAX(sums->max_delay_ns, thread->second.delays.max);
	}
	monitor_next_second(monitor, ts);
}

/*
 * A busy CPU has timer interrupts, and the monitor relies on them to know that a thread still runs.
 * The simulator has none, so these add an event to each CPU that is busy.
 */
static struct event tick_of(int64_t ts, int32_t cpu, int32_t tid)
{
	return (struct event){ .ts = ts,
			       .type = EVENT_OTHER,
			       .context = CONTEXT_TASK,
			       .cpu = cpu,
			       .tid = tid,
			       .pid = EVENT_UNKNOWN };
}

static void tick(struct monitor *monitor, int64_t ts, const int32_t *tids)
{
	for (int32_t cpu = 0; cpu < MAX_SIMULATED_CPUS; cpu++) {
		const struct event event = tick_of(ts, cpu, tids[cpu]);

		if (tids[cpu])
			monitor_take(monitor, &event);
	}
}

static void add_last_ticks(struct buffer *out, const struct model *model, int64_t ts)
{
	for (size_t cpu = 0; cpu < model->cpus.count; cpu++) {
		const struct event event = tick_of(ts, (int32_t)cpu, model->cpus.items[cpu].tid);

		if (event.tid > 0)
			jsonl_add_event(out, 0, &event);
	}
}

/* These write rows in the form of ASSERT_ROWS(). */
static void add_row(struct buffer *out, const int64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_printf(out, "%s%" PRId64, i ? "|" : out->size ? " " : "", values[i]);
}

static void add_return(void *out, const struct live_event *event)
{
	const struct call_split *split = &event->split;
	const int64_t row[] = { split->id, split->running_ns, split->runnable_ns,
				split->blocked_ns };

	if (strcmp(event->kind, "return") == 0)
		add_row(out, row, LENGTH_OF(row));
}

static void assert_tally_is_derived(struct store *store, const struct tally *tally)
{
	AUTO(buffer) struct buffer threads = { 0 }, cpus = { 0 };

	for (int i = 0; i < MAX_SIMULATED_TASKS; i++) {
		const struct sums *sums = &tally->by_tid[i];
		const int64_t row[] = {
			FIRST_SIMULATED_TID + i, sums->running_ns, sums->runnable_ns,
			sums->switches,		 sums->delays,	   sums->max_delay_ns
		};

		if (sums->is_seen)
			add_row(&threads, row, LENGTH_OF(row));
	}
	for (int cpu = 0; cpu < MAX_SIMULATED_CPUS; cpu++) {
		const int64_t row[] = { cpu, tally->cpus[cpu].scope_ns,
					tally->cpus[cpu].outside_ns };

		if (row[1] || row[2])
			add_row(&cpus, row, LENGTH_OF(row));
	}
	CU_ASSERT(threads.size > 0 && cpus.size > 0);
	ASSERT_ROWS(store, DERIVED_SUMS, buffer_text(&threads));
	ASSERT_ROWS(store, DERIVED_CPUS, buffer_text(&cpus));
}

/* Plays what the store has loaded, in seconds of `length_ns`. Yields whether any call returned. */
static bool assert_live_is_derived(struct store *store, const char *lines, int64_t length_ns)
{
	AUTO(story_source) struct story_source story = story_open(lines);
	AUTO(mem) struct tally *tally = mem_new(1, sizeof(*tally));
	AUTO(buffer) struct buffer calls = { 0 };
	AUTO(monitor) struct monitor *monitor = monitor_new();
	const struct event *event;
	struct error err;
	int32_t tids[MAX_SIMULATED_CPUS] = { 0 };

	monitor->follow = add_return;
	monitor->context = &calls;
	while (source_next(story.source, &event, &err) > 0) {
		while (monitor->second_ts && event_type_is_timed(event->type) &&
		       event->ts > monitor->second_ts + length_ns) {
			/* Some seconds end with no tick, so that time is carried over into the
			 * next. */
			if (monitor->second % 3 == 0)
				tick(monitor, monitor->second_ts + length_ns, tids);
			end_second(monitor, monitor->second_ts + length_ns, tally);
		}
		monitor_take(monitor, event);
		if (event->type == EVENT_SWITCH)
			tids[event->cpu] = event->sched_switch.next_tid;
	}
	end_second(monitor, monitor->end_ts ? monitor->end_ts : monitor->model->now, tally);
	assert_tally_is_derived(store, tally);
	ASSERT_ROWS(store, DERIVED_CALLS, buffer_text(&calls));
	return calls.size > 0;
}

/*
 * A random story, in which a thread of the scope enters or leaves a function just before it leaves
 * its CPU. The calls are two goroutines', so they overlap without nesting. --where rejects some.
 * The story has no command, so all of it is wall time.
 */
static char *story_with_calls(uint64_t seed, unsigned drop_percent)
{
	AUTO(array) simulated_list accounts = { 0 };
	AUTO(mem) char *lines = random_story(seed, drop_percent, &accounts);
	AUTO(story_source) struct story_source story = story_open(lines);
	AUTO(monitor) struct monitor *monitor = monitor_new();
	struct buffer out = { 0 };
	const struct event *event;
	struct error err;
	bool is_open[MAX_SIMULATED_TASKS][2] = { 0 };
	int64_t last_ts = 0;

	while (source_next(story.source, &event, &err) > 0) {
		int32_t tid = event->type == EVENT_SWITCH ? event->sched_switch.prev_tid : 0;
		struct event copy = *event;

		if (tid && event->ts > last_ts &&
		    monitor_in_scope(monitor, model_utid(monitor->model, tid))) {
			uint64_t goroutine = random_below(&seed, 4) == 0;
			bool enters = is_open[tid % MAX_SIMULATED_TASKS][goroutine] ^= true;
			struct event call = { .ts = event->ts,
					      .type = enters ? EVENT_CALL_ENTER : EVENT_CALL_EXIT,
					      .cpu = event->cpu,
					      .tid = tid,
					      .pid = EVENT_UNKNOWN };

			call.call.function = slice_of("f");
			call.call.stack_pointer = 900;
			call.call.goroutine = 4096 * (uint64_t)tid + 16 * goroutine;
			call.call.is_rejected = !enters && random_below(&seed, 8) == 0;
			jsonl_add_event(&out, 0, &call);
			last_ts = event->ts;
		}
		if (event->type == EVENT_STOP)
			add_last_ticks(&out, monitor->model, event->ts);
		if (event->type == EVENT_SCOPE && event->scope.role == SCOPE_COMMAND)
			copy.scope.role = SCOPE_MEMBER;
		jsonl_add_event(&out, 0, &copy);
		monitor_take(monitor, &copy);
	}
	return buffer_take(&out);
}

/* The short seconds cut many stretches, and let the ids of dead threads be used again. */
static void the_seconds_add_up_to_the_derived_totals(void)
{
	int rounds_with_calls = 0;

	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		AUTO(mem) char *lines = story_with_calls(seed, 0);
		AUTO(store) struct store *store = story_load(lines, NULL);

		assert_live_is_derived(store, lines, NS_PER_S);
		rounds_with_calls += assert_live_is_derived(store, lines, 700 * NS_PER_US);
	}
	CU_ASSERT(rounds_with_calls > ROUNDS / 2);
}

/* What the model takes back after a missing event must not count as running or as a wait. */
static void with_events_missing_a_second_still_has_the_derived_totals(void)
{
	int rounds_with_calls = 0;

	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		AUTO(mem) char *lines = story_with_calls(seed, 5);
		AUTO(store) struct store *store = story_load(lines, NULL);

		rounds_with_calls += assert_live_is_derived(store, lines, 1000 * NS_PER_S);
	}
	CU_ASSERT(rounds_with_calls > ROUNDS / 2);
}

static void no_call_stays_open_once_it_is_rejected_or_unfinished(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor,
	     APP_STARTS "{'ts':1010,'type':'call_enter','function':'f','stack_pointer':9}\n"
			"{'ts':1020,'type':'call_enter','function':'g','stack_pointer':8}\n");
	ASSERT_INT(monitor->threads.items[1].open_calls.count, 2);
	play(monitor, "{'ts':1030,'tid':10,'type':'call_exit','function':'f','stack_pointer':9,'"
		      "rejected':true}\n");
	ASSERT_INT(monitor->threads.items[1].open_calls.count, 0);
}

static void a_stretch_is_shared_among_the_seconds_that_it_spans(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS "{'ts':1060,'type':'switch','prev_state':'R','next_tid':0}\n");
	monitor_close_second(monitor, 1100);

	AUTO(frame)
	struct frame frame = play_next(monitor, 1100,
				       "{'ts':1125,'type':'switch','next_tid':10}\n"
				       "{'ts':1200,'type':'other'}\n",
				       1200);

	CU_ASSERT(monitor->running[0] == 0.6 && monitor->runnable[0] == 0.4);
	CU_ASSERT(monitor->running[1] == 0.75 && monitor->runnable[1] == 0.25);
	ASSERT_TABLE(frame.threads, "running_ns runnable_ns max_delay_ns switches", "75|25|65|0");
}

static void a_thread_is_not_taken_to_run_on_a_cpu_that_has_gone_silent(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS "{'ts':1300,'type':'other'}\n");
	monitor_close_second(monitor, NS_PER_S);
	ASSERT_INT(live_thread_ns(&monitor->threads.items[1], ACTIVITY_RUNNING), 300);
	ASSERT_INT(monitor->cpus.items[0].scope_ns, 300);
}

static void write_down(void *context, const struct live_event *event)
{
	buffer_printf(context, "%" PRId64 " %s %s; ", event->ts, event->kind, event->name);
}

static void a_follower_hears_of_forks_execs_calls_and_exits(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(buffer) struct buffer heard = { 0 };

	monitor->follow = write_down;
	monitor->context = &heard;
	play(monitor, build_story);
	ASSERT_TEXT(buffer_text(&heard),
		    "1005 fork make all; 1011 exec cc; 1012 call compile; 1045 call load; "
		    "1080 return load; 1085 return compile; 1090 exit cc a.c; ");
}

/* load takes 35 ns and ends first. compile takes 73. */
static void assert_slow_calls(int64_t slower_than_ns, int64_t limit, const char *expected)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	monitor->slower_than_ns = slower_than_ns;
	monitor->slow_limit = limit;

	AUTO(frame) struct frame frame = play_build(monitor);

	ASSERT_TABLE(frame.slow_calls, "name dur running_ns runnable_ns blocked_ns", expected);
}

static void slow_calls_are_captured_up_to_the_limit_with_their_time_split(void)
{
	assert_slow_calls(34, 5, "load|35|11|4|20 compile|73|39|14|20");
	assert_slow_calls(35, 5, "compile|73|39|14|20");
	assert_slow_calls(34, 1, "load|35|11|4|20");
	assert_slow_calls(0, 0, "");
}

static void losses_are_counted_and_warnings_last_one_second(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS "{'ts':1010,'type':'lost','count':7}\n"
				 "{'ts':1020,'type':'lost'}\n"
				 "{'type':'warning','text':'a probe is off'}\n");
	ASSERT_INT(monitor->lost_events, 8);
	CU_ASSERT_FATAL(monitor->warnings.count == 1);
	ASSERT_TEXT(monitor->warnings.items[0], "a probe is off");
	monitor_next_second(monitor, 1100);
	ASSERT_INT(monitor->warnings.count, 0);
	ASSERT_INT(monitor->lost_events, 8);
}

/* Each second a child is born, runs and exits. */
static void memory_does_not_grow_with_the_dead(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS);
	for (int second = 0; second < 200; second++) {
		int ts = 1000 + 100 * second, tid = 100 + second;
		AUTO(mem)
		char *lines = mem_printf(
			"{'ts':%d,'tid':10,'type':'fork','child_tid':%d}\n"
			"{'type':'switch','prev_tid':10,'prev_state':'R','next_tid':%d}\n"
			"{'ts':%d,'type':'exit'}\n"
			"{'type':'switch','prev_state':'Z','next_tid':10}\n",
			ts + 10, tid, tid, ts + 20);

		play(monitor, lines);
		monitor_close_second(monitor, ts + 100);
		monitor_next_second(monitor, ts + 100);
	}
	/* Idle, app and one child. */
	ASSERT_INT(monitor->threads.count, 3);
	CU_ASSERT_FATAL(monitor->recent.count == MONITOR_RECENT);
	ASSERT_INT(monitor->recent.items[MONITOR_RECENT - 1].tid, 299);
}

static void functions_beyond_the_limit_and_recursive_calls_are_not_counted(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, APP_STARTS);
	for (int i = 0; i <= MONITOR_MAX_FUNCTIONS; i++)
		buffer_printf(
			&lines,
			"{'ts':'+1ns','type':'call_enter','function':'f%d','stack_pointer':900}\n"
			"{'ts':'+1ns','type':'call_enter','function':'f%d','stack_pointer':800}\n"
			"{'ts':'+1ns','type':'call_exit','function':'f%d','stack_pointer':800}\n"
			"{'ts':'+1ns','type':'call_exit','function':'f%d','stack_pointer':900}\n",
			i, i, i, i);
	play(monitor, lines.data);
	CU_ASSERT_FATAL(monitor->functions.count == MONITOR_MAX_FUNCTIONS);
	ASSERT_INT(monitor->functions.items[0].total_ns, 3);
}

/* f takes 5 ns and then 9 ns. Its third call is cut short when the thread exits. */
static void a_functions_calls_add_up_and_an_unfinished_one_does_not_count(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor,
	     APP_STARTS "{'ts':1010,'type':'call_enter','function':'f','stack_pointer':9}\n"
			"{'ts':1015,'type':'call_exit','function':'f','stack_pointer':9}\n"
			"{'ts':1020,'type':'call_enter','function':'f','stack_pointer':9}\n"
			"{'ts':1029,'type':'call_exit','function':'f','stack_pointer':9}\n"
			"{'ts':1030,'type':'call_enter','function':'f','stack_pointer':9}\n"
			"{'ts':1090,'type':'exit'}\n");
	monitor_close_second(monitor, 1100);

	AUTO(frame) struct frame frame = frame_of(monitor, 1100);

	ASSERT_TABLE(frame.functions, "function count total_ns max_ns", "f|2|14|9");
}

static void percept_itself_is_never_shown(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS "{'type':'scope','pid':10,'role':'self'}\n"
				 "{'ts':1010,'type':'exec','path':'/bin/percept'}\n"
				 "{'ts':1100,'type':'other'}\n");
	monitor_close_second(monitor, 1100);

	AUTO(frame) struct frame frame = frame_of(monitor, 1100);

	ASSERT_TABLE(frame.cpus, "busy", "1.0");
	ASSERT_TABLE(frame.threads, "tid", "");
	ASSERT_TABLE(frame.lifecycle, "pid", "");
}

SUITE("monitor", TEST(the_seconds_add_up_to_the_derived_totals),
      TEST(with_events_missing_a_second_still_has_the_derived_totals),
      TEST(no_call_stays_open_once_it_is_rejected_or_unfinished),
      TEST(a_stretch_is_shared_among_the_seconds_that_it_spans),
      TEST(a_thread_is_not_taken_to_run_on_a_cpu_that_has_gone_silent),
      TEST(a_follower_hears_of_forks_execs_calls_and_exits),
      TEST(slow_calls_are_captured_up_to_the_limit_with_their_time_split),
      TEST(losses_are_counted_and_warnings_last_one_second),
      TEST(memory_does_not_grow_with_the_dead),
      TEST(functions_beyond_the_limit_and_recursive_calls_are_not_counted),
      TEST(a_functions_calls_add_up_and_an_unfinished_one_does_not_count),
      TEST(percept_itself_is_never_shown));
