/* The records follow include/uapi/linux/perf_event.h; the events, docs/format.md. */
#include "collector/rootless/transcriber.h"

#include "analyzer/ingest/dat/page_cursor.h"
#include "common/tracefile/layout.h"
#include "tests/unit/suite.h"

#define OUT PERF_RECORD_MISC_SWITCH_OUT
#define PREEMPTED (OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
#define PID INT32_MAX /* above any pid_max, so /proc has no such process */
#define THREAD 7

struct scene {
	struct note_buffer notes;
	struct process_notes processes;
	struct transcriber transcriber;
	int64_t ts;
};

static void scene_cleanup(struct scene *scene)
{
	transcriber_cleanup(&scene->transcriber);
	process_notes_cleanup(&scene->processes);
	note_buffer_cleanup(&scene->notes);
}

static void take(struct scene *scene, int cpu, uint32_t type, uint16_t misc, int32_t tid)
{
	/* It serves as the body of a COMM with an empty name, and of THREAD's FORK. */
	const int32_t body[] = { PID, PID, type == PERF_RECORD_FORK ? THREAD : 0, 0 };

	transcriber_take(&scene->transcriber, cpu,
			 &(struct perf_record){ .type = type,
						.misc = misc,
						.pid = PID,
						.tid = tid,
						.ts = ++scene->ts,
						.body = { (const char *)body, sizeof(body) } });
}

/* The command execs on CPU 0, and starts THREAD. */
static void begin(struct scene *scene)
{
	scene->processes =
		(struct process_notes){ .notes = &scene->notes, .connector.fork_exit_fd = -1 };
	scene->transcriber.processes = &scene->processes;
	take(scene, 0, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, PID);
	take(scene, 0, PERF_RECORD_FORK, 0, PID);
}

/* An exec by the thread that was not the main one is "thread-exec". */
static void expect_events(const struct scene *scene, int cpu, const char *expected)
{
	static const char *const names[] = { "", "", "fork", "exec", "name", "exit" };
	static const char *const departures[] = { "preempted", "blocked", "dead" };
	struct page_cursor cursor = { PAGE_WRITER_PAGE_BYTES, 8, .big_endian = HOST_IS_BIG_ENDIAN };
	AUTO(buffer) struct buffer found = { 0 };

	page_cursor_load(&cursor, buffer_slice(&scene->transcriber.cpus.items[cpu].writer.pages));
	while (page_cursor_next(&cursor)) {
		int32_t words[8] = { 0 };
		uint16_t id = load_u16(cursor.record.data, HOST_IS_BIG_ENDIAN);

		memcpy(words, cursor.record.data, cursor.record.size);
		buffer_printf(&found, "%s%s%s", found.size ? " " : "",
			      id == 3 && words[3] == THREAD ? "thread-" : "",
			      id != 1	 ? names[id]
			      : words[2] ? departures[words[4]]
					 : "in");
	}
	ASSERT_TEXT(buffer_text(&found), expected);
}

static void the_command_is_born_running_and_dies_at_its_exit(void)
{
	AUTO(scene) struct scene scene = { 0 };

	begin(&scene);
	take(&scene, 0, PERF_RECORD_SWITCH, PREEMPTED, PID);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, PID);
	take(&scene, 1, PERF_RECORD_SWITCH, OUT, PID);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, PID);
	take(&scene, 1, PERF_RECORD_EXIT, 0, PID);
	expect_events(&scene, 0, "fork in exec name fork preempted");
	expect_events(&scene, 1, "in blocked in exit dead");
}

static void switches_after_an_exit_are_dropped_until_the_tid_is_born_again(void)
{
	AUTO(scene) struct scene scene = { 0 };

	begin(&scene);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, THREAD);
	take(&scene, 1, PERF_RECORD_EXIT, 0, THREAD);
	take(&scene, 1, PERF_RECORD_SWITCH, PREEMPTED, THREAD);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, THREAD);
	expect_events(&scene, 1, "in exit dead");
	take(&scene, 0, PERF_RECORD_FORK, 0, PID);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, THREAD);
	expect_events(&scene, 1, "in exit dead in");
}

static void a_thread_that_execs_goes_on_under_its_leaders_tid(void)
{
	AUTO(scene) struct scene scene = { 0 };

	begin(&scene);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, THREAD);
	take(&scene, 0, PERF_RECORD_EXIT, 0, PID);
	take(&scene, 1, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, PID);
	take(&scene, 1, PERF_RECORD_SWITCH, OUT, PID);
	take(&scene, 1, PERF_RECORD_SWITCH, 0, PID);
	expect_events(&scene, 1, "in thread-exec name blocked in");
}

SUITE("transcriber", TEST(the_command_is_born_running_and_dies_at_its_exit),
      TEST(switches_after_an_exit_are_dropped_until_the_tid_is_born_again),
      TEST(a_thread_that_execs_goes_on_under_its_leaders_tid));
