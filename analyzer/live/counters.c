#include "analyzer/live/counters.h"

#include "analyzer/model/label.h"
#include "common/base/units.h"

#define DELAYS "percept_queue_delay_seconds"

static const int64_t bucket_limits_ns[] = {
	10 * NS_PER_US,	 50 * NS_PER_US, 100 * NS_PER_US, 500 * NS_PER_US, NS_PER_MS,
	2 * NS_PER_MS,	 5 * NS_PER_MS,	 10 * NS_PER_MS,  20 * NS_PER_MS,  50 * NS_PER_MS,
	100 * NS_PER_MS, NS_PER_S,	 INT64_MAX,
};

enum {
	RUNNING_NS,
	RUNNABLE_NS,
	UNKNOWN_NS,
	DELAY_NS,
	FIRST_BUCKET,
};

_Static_assert(FIRST_BUCKET + LENGTH_OF(bucket_limits_ns) <= SERIES_VALUES,
	       "a series holds the buckets");

void counters_cleanup(struct counters *counters)
{
	series_set_cleanup(&counters->series);
	ARRAY_EACH(cgroup, counters->cgroups)
		free(*cgroup);
	free(counters->cgroups.items);
}

static const char *cgroup_of(const struct counters *counters, uint32_t upid)
{
	return upid < counters->cgroups.count ? counters->cgroups.items[upid] : NULL;
}

static void set_cgroup(struct counters *counters, uint32_t upid, struct slice path)
{
	char *copy = path.data ? mem_copy(path.data, path.size) : NULL;

	while (counters->cgroups.count <= upid)
		(void)ARRAY_PUSH(counters->cgroups);
	free(counters->cgroups.items[upid]);
	counters->cgroups.items[upid] = copy;
}

void counters_take(struct counters *counters, const struct monitor *monitor,
		   const struct event *event)
{
	const struct model *model = monitor->model;

	if (event->type != EVENT_CGROUP &&
	    (event->type != EVENT_FORK || event->fork.is_thread == 1))
		return;

	uint32_t utid = model_utid(model, event->type == EVENT_FORK ? event->fork.child_tid
								    : event->cgroup.tid);
	uint32_t upid = utid ? model_upid(model, utid) : 0;

	if (!upid || model->processes.items[upid].main_utid != utid)
		return;
	set_cgroup(
		counters, upid,
		event->type == EVENT_CGROUP
			? event->cgroup.path
			: slice_of(cgroup_of(counters, model->processes.items[upid].parent_upid)));
}

static int64_t *values_of(struct counters *counters, const struct model *model, uint32_t utid,
			  int64_t ts)
{
	uint32_t upid = model_upid(model, utid);
	AUTO(buffer) struct buffer program = { 0 };

	if (model->processes.items[upid].is_kernel)
		buffer_add_text(&program, "(kernel)");
	else
		label_add_program(&program, model, &model->processes.items[upid]);
	return series_values(&counters->series, program.size ? program.data : "(unknown)",
			     cgroup_of(counters, upid) ?: "(unknown)", ts);
}

void counters_add_second(struct counters *counters, const struct monitor *monitor, int64_t ts)
{
	for (uint32_t utid = 1; utid < monitor->model->threads.count; utid++) {
		const struct live_thread *thread = &monitor->threads.items[utid];
		int64_t running_ns = live_thread_ns(thread, ACTIVITY_RUNNING),
			runnable_ns = live_thread_ns(thread, ACTIVITY_RUNNABLE);

		if (!monitor_in_scope(monitor, utid) ||
		    (!running_ns && !runnable_ns && !thread->second.delays.count))
			continue;

		int64_t *values = values_of(counters, monitor->model, utid, ts);

		values[RUNNING_NS] += running_ns;
		values[RUNNABLE_NS] += runnable_ns;
		values[UNKNOWN_NS] += live_thread_ns(thread, ACTIVITY_UNKNOWN);
		values[DELAY_NS] += thread->second.delays.sum;
		for (size_t i = 0; i < LENGTH_OF(bucket_limits_ns); i++)
			values[FIRST_BUCKET + i] +=
				histogram_count_up_to(&thread->second.delays, bucket_limits_ns[i]);
	}
	series_expire(&counters->series, ts);
}

static void add_histogram(struct buffer *out, const struct series *series)
{
	long long count = 0;

	for (size_t i = 0; i < LENGTH_OF(bucket_limits_ns); i++) {
		count = series->values[FIRST_BUCKET + i];
		buffer_printf(out, DELAYS "_bucket{%s,le=\"", series->labels);
		if (i + 1 < LENGTH_OF(bucket_limits_ns))
			buffer_printf(out, "%g", (double)bucket_limits_ns[i] / NS_PER_S);
		else
			buffer_add_text(out, "+Inf");
		buffer_printf(out, "\"} %lld\n", count);
	}
	buffer_printf(out, DELAYS "_sum{%s} %.9f\n" DELAYS "_count{%s} %lld\n", series->labels,
		      (double)series->values[DELAY_NS] / NS_PER_S, series->labels, count);
}

void counters_print(struct buffer *out, const struct counters *counters,
		    const struct monitor *monitor)
{
	const struct series_set *set = &counters->series;

	series_add_counter(out, set, RUNNING_NS, "percept_cpu_seconds_total", "Time on a CPU.");
	series_add_counter(out, set, RUNNABLE_NS, "percept_queued_seconds_total",
			   "Time spent waiting for a CPU.");
	series_add_counter(out, set, UNKNOWN_NS, "percept_unknown_seconds_total",
			   "Time of active threads that the events do not account for.");
	series_add_heading(out, DELAYS, "histogram", "Whole waits for a CPU.");
	ARRAY_EACH(series, set->all)
		add_histogram(out, series);
	series_add_heading(out, "percept_lost_events_total", "counter",
			   "Events that were dropped.");
	buffer_printf(out, "percept_lost_events_total %lld\n", (long long)monitor->lost_events);
}
