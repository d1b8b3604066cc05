#include "analyzer/live/frame.h"

#include <sys/wait.h>

#include "analyzer/model/label.h"
#include "analyzer/report/phrases.h"

static struct table *cpus_table(const struct monitor *monitor, int64_t dur)
{
	static const struct column columns[] = { { .name = "cpu" },
						 { .name = "busy", .unit = UNIT_SHARE },
						 { 0 } };
	struct table *table = table_new("cpus", columns);

	for (size_t cpu = 0; cpu < monitor->cpus.count; cpu++) {
		uint8_t state = monitor->model->cpus.items[cpu].state;
		const struct cpu_totals *totals = &monitor->cpus.items[cpu];
		int64_t busy_ns = totals->scope_ns + totals->outside_ns;

		if (state == STATE_CPU_KNOWN || state == STATE_CPU_UNKNOWN)
			table_add_row(
				table,
				(struct cell[]){
					cell_integer((int64_t)cpu),
					state == STATE_CPU_KNOWN || busy_ns
						? cell_real(MIN((double)busy_ns / (double)dur, 1))
						: cell_null() });
	}
	return table;
}

static struct table *threads_table(const struct monitor *monitor)
{
	static const struct column columns[] = {
		{ .name = "tid" },
		{ .name = "pid", .expendable = 2 },
		{ .name = "thread", .shrinks = true },
		{ .name = "state", .null_text = "X" },
		{ .name = "running_ns", .heading = "CPU", .unit = UNIT_DURATION },
		{ .name = "runnable_ns", .heading = "QUEUED", .unit = UNIT_DURATION },
		{ .name = "max_delay_ns", .heading = "WORST", .unit = UNIT_DURATION },
		{ .name = "switches", .unit = UNIT_COUNT, .expendable = 1 },
		{ 0 },
	};
	const struct model *model = monitor->model;
	struct table *table = table_new("threads", columns);

	for (uint32_t utid = 1; utid < model->threads.count; utid++) {
		const struct live_thread *own = &monitor->threads.items[utid];
		int64_t running_ns = live_thread_ns(own, ACTIVITY_RUNNING),
			runnable_ns = live_thread_ns(own, ACTIVITY_RUNNABLE);
		int32_t pid = model->processes.items[model_upid(model, utid)].pid;
		AUTO(buffer) struct buffer label = { 0 };

		if (!monitor_in_scope(monitor, utid) ||
		    (!running_ns && !runnable_ns &&
		     model->threads.items[utid].current.state != STATE_BLOCKED))
			continue;
		label_add_thread(&label, model, utid);
		table_add_row(
			table,
			(struct cell[]){
				cell_integer(model->threads.items[utid].tid),
				pid > 0 ? cell_integer(pid) : cell_null(),
				cell_slice(buffer_slice(&label)),
				cell_text(state_name(model->threads.items[utid].current.state)),
				cell_integer(running_ns), cell_integer(runnable_ns),
				own->second.delays.count ? cell_integer(own->second.delays.max)
							 : cell_null(),
				cell_integer(own->second.voluntary + own->second.involuntary) });
	}
	table_sort(table, "runnable_ns", &(struct error){ 0 });
	return table;
}

static struct table *functions_table(const struct monitor *monitor)
{
	static const struct column columns[] = {
		{ .name = "function" },
		{ .name = "count" },
		{ .name = "total_ns" },
		{ .name = "max_ns" },
		{ 0 },
	};
	struct table *table = table_new("functions", columns);

	ARRAY_EACH(function, monitor->functions) {
		int64_t count = 0;

		for (size_t power = 0; power < MONITOR_POWERS; power++)
			count += function->counts[monitor->second % MONITOR_SECONDS][power];
		table_add_row(
			table,
			(struct cell[]){ cell_text(function->name), cell_integer(count),
					 cell_integer(function->total_ns),
					 count ? cell_integer(function->max_ns) : cell_null() });
	}
	return table;
}

struct table *live_events_table(const char *name)
{
	static const struct column columns[] = {
		{ .name = "time_ns", .unit = UNIT_TIME },
		{ .name = "event" },
		{ .name = "pid" },
		{ .name = "tid", .audience = AUDIENCE_MACHINE },
		{ .name = "name", .audience = AUDIENCE_MACHINE },
		{ .name = "args", .audience = AUDIENCE_MACHINE },
		{ .name = "result", .audience = AUDIENCE_MACHINE },
		{ .name = "exit_code", .audience = AUDIENCE_MACHINE },
		{ .name = "exit_signal", .audience = AUDIENCE_MACHINE },
		{ .name = "dur", .audience = AUDIENCE_MACHINE },
		{ .name = "running_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "runnable_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "blocked_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "what", .audience = AUDIENCE_TEXT, .shrinks = true },
		{ 0 },
	};

	return table_new(name, columns);
}

static void describe(struct table *table, size_t row, const struct live_event *live_event)
{
	bool is_call =
		strcmp(live_event->kind, "call") == 0 || strcmp(live_event->kind, "return") == 0;
	AUTO(buffer) struct buffer text = { 0 };

	buffer_add_text(&text, live_event->name);
	if (is_call)
		buffer_printf(&text, "(%s)", live_event->args ? live_event->args : "");
	if (live_event->result)
		buffer_printf(&text, " = %s", live_event->result);
	if (*phrase_exit(table, row).text)
		buffer_printf(&text, ": %s", phrase_exit(table, row).text);
	if (live_event->dur != EVENT_UNKNOWN)
		buffer_printf(&text, " after %s", units_duration(live_event->dur).text);
	if (is_call && live_event->dur != EVENT_UNKNOWN)
		buffer_printf(&text, " (running %s, queued %s, blocked %s)",
			      units_duration(table_integer(table, row, "running_ns")).text,
			      units_duration(table_integer(table, row, "runnable_ns")).text,
			      units_duration(table_integer(table, row, "blocked_ns")).text);
	table_set(table, row, "what", cell_text(buffer_text(&text)));
}

static struct cell integer_if(bool is_known, int64_t value)
{
	return is_known ? cell_integer(value) : cell_null();
}

void live_events_add(struct table *table, const struct monitor *monitor,
		     const struct live_event *live_event)
{
	const struct call_split *split = &live_event->split;
	bool has_status = live_event->status != EVENT_UNKNOWN,
	     has_split = strcmp(live_event->kind, "return") == 0;

	describe(
		table,
		table_add_row(table,
			      (struct cell[]){
				      cell_integer(live_event->ts - monitor->model->start.ts),
				      cell_text(live_event->kind),
				      integer_if(live_event->pid > 0, live_event->pid),
				      cell_integer(live_event->tid), cell_text(live_event->name),
				      cell_text(live_event->args), cell_text(live_event->result),
				      integer_if(has_status && WIFEXITED(live_event->status),
						 WEXITSTATUS(live_event->status)),
				      integer_if(has_status && WIFSIGNALED(live_event->status),
						 WTERMSIG(live_event->status)),
				      integer_if(live_event->dur != EVENT_UNKNOWN, live_event->dur),
				      integer_if(has_split, split->running_ns),
				      integer_if(has_split, split->runnable_ns),
				      integer_if(has_split, split->blocked_ns), cell_null() }),
		live_event);
}

struct frame frame_of(const struct monitor *monitor, int64_t ts)
{
	struct frame frame = {
		.time_ns = ts - monitor->model->start.ts,
		.dur = ts - monitor->second_ts,
		.second = monitor->second,
		.running = monitor->running[monitor->second % MONITOR_SECONDS],
		.runnable = monitor->runnable[monitor->second % MONITOR_SECONDS],
		.cpus = cpus_table(monitor, MAX(ts - monitor->second_ts, 1)),
		.threads = threads_table(monitor),
		.functions = functions_table(monitor),
		.lifecycle = live_events_table("lifecycle"),
		.slow_calls = live_events_table("slow_calls"),
	};

	ARRAY_EACH(live_event, monitor->recent)
		live_events_add(frame.lifecycle, monitor, live_event);
	ARRAY_EACH(live_event, monitor->slow)
		live_events_add(frame.slow_calls, monitor, live_event);
	return frame;
}

void frame_cleanup(struct frame *frame)
{
	table_free(frame->cpus);
	table_free(frame->threads);
	table_free(frame->functions);
	table_free(frame->lifecycle);
	table_free(frame->slow_calls);
	*frame = (struct frame){ 0 };
}
