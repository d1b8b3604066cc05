/*
 * Reads the export by the rules of the thread_state table in Perfetto's trace processor:
 *
 * - Events are sorted by time. Those of one time keep their order only within a CPU.
 * - A switch puts one thread in its prev_state, which is NULL if no kernel has it, and runs
 * another.
 * - A wake-up makes a thread R, unless it is R or running.
 * - A switch from another thread than the one on the CPU is a loss of data.
 */
#include <inttypes.h>

#include "analyzer/export/perfetto.h"
#include "analyzer/store/query.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

#define MAX_TEST_CPUS 8

struct ftrace_event {
	int64_t ts, cpu_rank;
	size_t order;
	uint64_t cpu;
	struct protobuf_field body;
};

typedef ARRAY(struct ftrace_event) event_list;

static int compare_events(const void *left, const void *right)
{
	const struct ftrace_event *a = left, *b = right;

	if (a->ts != b->ts)
		return COMPARE(a->ts, b->ts);
	return a->cpu != b->cpu ? COMPARE(a->cpu_rank, b->cpu_rank) : COMPARE(a->order, b->order);
}

/* `direction` is 1 or -1: which CPU comes first among events of one time. */
static event_list read_events(struct slice trace, int direction)
{
	event_list events = { 0 };

	for (struct protobuf_field packet, event; protobuf_next(&trace, &packet);) {
		struct slice bundle = protobuf_find(packet.bytes, 1).bytes;
		uint64_t cpu = protobuf_find(bundle, 1).integer;

		while (protobuf_next(&bundle, &event)) {
			struct protobuf_field body = protobuf_find(event.bytes, 4);
			size_t order = events.count;

			body = body.number ? body : protobuf_find(event.bytes, 20);
			if (body.number)
				*ARRAY_PUSH(events) = (struct ftrace_event){
					(int64_t)protobuf_find(event.bytes, 1).integer,
					direction * (int64_t)cpu, order, cpu, body
				};
		}
	}
	ARRAY_SORT(events, compare_events);
	return events;
}

static const char *state_of(uint64_t bits)
{
	static const char *const states[] = {
		[0] = "R", [1] = "S", [2] = "D", [0x10] = "X", [0x20] = "Z", [0x100] = "R+"
	};

	return bits & 0xfe00				  ? "unknown"
	       : bits < LENGTH_OF(states) && states[bits] ? states[bits]
							  : "?";
}

/* "TS:STATE " for each change, without those that are undone at once or that change nothing. */
struct history {
	struct buffer text;
	const char *written, *state;
	int64_t since_ts;
};

static void enter(struct history *history, int64_t ts, const char *state)
{
	if (history->state && ts > history->since_ts &&
	    (!history->written || strcmp(history->written, history->state) != 0)) {
		buffer_printf(&history->text, "%" PRId64 ":%s ", history->since_ts, history->state);
		history->written = history->state;
	}
	history->state = state;
	history->since_ts = ts;
}

static char *perfetto_history(const event_list *events, uint64_t tid, int64_t end_ts)
{
	struct history history = { 0 };
	uint64_t on_cpu[MAX_TEST_CPUS] = { 0 };

	ARRAY_EACH(event, *events) {
		/* A switch's previous thread, or a wake-up's target. */
		uint64_t subject = protobuf_find(event->body.bytes, 2).integer;

		if (event->body.number == 4) {
			ASSERT_INT(subject, on_cpu[event->cpu]);
			on_cpu[event->cpu] = protobuf_find(event->body.bytes, 6).integer;
			if (subject == tid)
				enter(&history, event->ts,
				      state_of(protobuf_find(event->body.bytes, 4).integer));
			if (on_cpu[event->cpu] == tid)
				enter(&history, event->ts, "Running");
		} else if (subject == tid &&
			   (!history.state || strcmp(history.state, "Running") != 0)) {
			enter(&history, event->ts, "R");
		}
	}
	enter(&history, end_ts, NULL);
	return buffer_take(&history.text);
}

static void assert_history(const char *story, uint64_t tid, const char *expected)
{
	AUTO(store) struct store *store = story_load(story, NULL);
	AUTO(capture) struct capture out = { 0 };
	struct error err;

	ASSERT_INT(export_perfetto(store, capture_stream(&out), &err), 0);

	const char *bytes = capture_text(&out);

	for (int direction = -1; direction <= 1; direction += 2) {
		AUTO(array)
		event_list events = read_events((struct slice){ bytes, out.size }, direction);
		AUTO(mem) char *history = perfetto_history(&events, tid, focus_of(store)->end_ts);

		ASSERT_TEXT(history, expected);
	}
}

static void with_nothing_missing_the_states_are_the_kernels(void)
{
	assert_history(
		build_story, 11,
		"1005:R 1010:Running 1030:R+ 1040:Running 1050:D 1070:R 1074:Running 1090:Z ");
}

static const char lossy_story[] = "{'ts':0,'type':'switch','next_tid':10}\n"
				  "{'ts':10,'type':'switch','prev_state':'S','next_tid':11}\n"
				  "{'ts':20,'type':'switch','prev_state':'R','next_tid':12}\n"
				  "{'ts':30,'type':'other'}\n"
				  "{'ts':60,'type':'lost','count':3}\n"
				  "{'type':'other','tid':12}\n"
				  "{'ts':70,'type':'waking','target_tid':10}\n"
				  "{'ts':80,'type':'switch','prev_state':'S','next_tid':11}\n"
				  "{'ts':90,'type':'switch','prev_state':'S','next_tid':10}\n"
				  "{'ts':100,'type':'other'}\n";

static void a_loss_is_unknown_for_the_running_the_queued_and_the_sleeping(void)
{
	assert_history(lossy_story, 12, "20:Running 30:unknown 60:Running 80:S ");
	assert_history(lossy_story, 11, "10:Running 20:R 30:unknown 80:Running 90:S ");
	assert_history(lossy_story, 10, "0:Running 10:S 30:unknown 60:S 70:R 90:Running ");
}

static void a_sleep_with_no_wakeup_is_unknown(void)
{
	assert_history("{'ts':0,'type':'switch','next_tid':10}\n"
		       "{'ts':10,'type':'switch','prev_state':'S','next_tid':0}\n"
		       "{'ts':30,'type':'switch','next_tid':10}\n"
		       "{'ts':40,'type':'other'}\n",
		       10, "0:Running 10:unknown 30:Running ");
}

static void a_missing_run_is_unknown_from_the_wakeup_and_the_waker_runs_on(void)
{
	const char *story = "{'ts':0,'type':'switch','next_tid':10}\n"
			    "{'cpu':1,'type':'switch','next_tid':11}\n"
			    "{'ts':10,'type':'switch','prev_state':'S','next_tid':0}\n"
			    "{'ts':20,'cpu':1,'type':'waking','target_tid':10,'target_cpu':0}\n"
			    "{'ts':50,'cpu':1,'type':'waking','target_tid':10,'target_cpu':0}\n"
			    "{'ts':60,'type':'switch','next_tid':10}\n"
			    "{'ts':70,'type':'other'}\n";

	assert_history(story, 10, "0:Running 10:S 20:unknown 50:R 60:Running ");
	assert_history(story, 11, "0:Running ");
}

static void a_wakeup_from_another_cpu_just_before_the_switch_is_not_lost(void)
{
	assert_history("{'ts':0,'type':'switch','next_tid':10}\n"
		       "{'cpu':1,'type':'switch','next_tid':11}\n"
		       "{'ts':9,'cpu':1,'type':'waking','target_tid':10,'target_cpu':0}\n"
		       "{'ts':10,'type':'switch','prev_state':'S','next_tid':0}\n"
		       "{'ts':30,'type':'switch','next_tid':10}\n"
		       "{'ts':40,'type':'other'}\n",
		       10, "0:Running 10:R 30:Running ");
}

/* From `start_ts` on, since Perfetto has no state for a thread before its first event. */
static char *sql_history(struct store *store, int64_t utid, int64_t start_ts)
{
	static const char *const states[] = { "Running", "R", "R+", "S", "D", "unknown" };
	AUTO(mem)
	char *sql = mem_printf("SELECT ts, ts + dur, state FROM thread_state WHERE utid = %" PRId64
			       " AND dur AND ts >= %" PRId64 " ORDER BY ts",
			       utid, start_ts);
	AUTO(query) struct query *query = NULL;
	struct history history = { 0 };
	struct error err;

	ASSERT_INT(query_open(store, sql, &query, &err), 0);
	while (query_next(query, &err) > 0)
		for (size_t i = 0; i < LENGTH_OF(states); i++)
			if (strcmp(states[i], query_text(query, 2)) == 0)
				enter(&history, query_integer(query, 0), states[i]);
	enter(&history, INT64_MAX, NULL);
	return buffer_take(&history.text);
}

/* The simulator gives one time to events on several CPUs, whose order Perfetto would not keep. */
static char *with_distinct_times(const char *story)
{
	struct buffer out = { 0 };
	int64_t last_ts = 0;
	char *rest;

	for (const char *at; (at = strstr(story, "\"ts\":")); story = rest) {
		int64_t ts = strtoll(at + strlen("\"ts\":"), &rest, 10);

		last_ts = MAX(ts, last_ts + 1);
		buffer_printf(&out, "%.*s\"ts\":%" PRId64, (int)(at - story), story, last_ts);
	}
	buffer_add_text(&out, story);
	return buffer_take(&out);
}

static void whatever_is_lost_perfetto_has_the_states_that_sql_has(void)
{
	int unknown_threads = 0;

	for (uint64_t seed = 1; seed <= 40; seed++) {
		AUTO(array) simulated_list accounts = { 0 };
		AUTO(mem) char *tied = random_story(seed, seed % 4 * 5, &accounts);
		AUTO(mem) char *story = with_distinct_times(tied);
		AUTO(store)
		struct store *store = story_load(story, &(struct focus_request){ .all = true });
		AUTO(task_names) struct task_names names = { 0 };
		AUTO(capture) struct capture out = { 0 };
		struct error err;

		ASSERT_INT(task_names_read(&names, store, &err), 0);
		ASSERT_INT(export_perfetto(store, capture_stream(&out), &err), 0);

		const char *bytes = capture_text(&out);
		AUTO(array)
		event_list events =
			read_events((struct slice){ bytes, out.size }, seed % 3 ? 1 : -1);

		for (uint32_t utid = 1; utid < names.count; utid++) {
			AUTO(mem)
			char *shown = perfetto_history(&events, names.tasks[utid].tid,
						       focus_of(store)->end_ts);
			AUTO(mem)
			char *known = sql_history(store, utid,
						  *shown ? strtoll(shown, NULL, 10) : INT64_MAX);
			char *death = strpbrk(shown, "XZ");

			while (death && death > shown && death[-1] != ' ')
				*--death = '\0';
			ASSERT_TEXT(shown, known);
			unknown_threads += strstr(shown, "unknown") != NULL;
		}
	}
	CU_ASSERT(unknown_threads > 0);
}

SUITE("perfetto_sched", TEST(with_nothing_missing_the_states_are_the_kernels),
      TEST(a_loss_is_unknown_for_the_running_the_queued_and_the_sleeping),
      TEST(a_sleep_with_no_wakeup_is_unknown),
      TEST(a_missing_run_is_unknown_from_the_wakeup_and_the_waker_runs_on),
      TEST(a_wakeup_from_another_cpu_just_before_the_switch_is_not_lost),
      TEST(whatever_is_lost_perfetto_has_the_states_that_sql_has));
