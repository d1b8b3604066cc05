/*
 * The state of a graph that is being built, and how an operation is added. graph.c walks the
 * timeline, and children.c takes what a thread's forks and its children's ends mean.
 */
#pragma once

#include "analyzer/analysis/replay/graph.h"
#include "analyzer/analysis/replay/losses.h"
#include "analyzer/analysis/replay/requests.h"
#include "analyzer/analysis/replay/served.h"

struct builder_thread {
	int64_t work_ns;       /* since its last operation */
	int64_t running_ts;    /* from when that is still to be counted; -1 off a CPU */
	int64_t spin_ts;       /* from when its spinning is still to be counted */
	int64_t brief_spin_ns; /* that is still to be taken off its work */
	uint32_t latency_ns;   /* of its wake-ups since its last operation */
	uint32_t signals, next_child, bucket, samples;
	bool is_alive;
	bool is_blocked;   /* its wait cannot be interrupted, as in vfork() */
	bool awaits_input; /* from a device, or a thread older than its children */
	struct wait wait;
	struct wait_cursor cursor;
	uint32_t server;	      /* the thread of a daemon that it waits for, or 0 */
	struct served_time served;    /* that daemon's clock, as the wait began */
	const struct long_wait *poll; /* that is still to be ended */
	bool polls_for_end;	      /* its last poll is replayed sleep by sleep */
	struct thread_losses losses;
	struct thread_requests requests;
	utid_list joins;      /* its children that have ended, still to be waited for */
	utid_list late_joins; /* those that ended while it waited for input */
	utid_list last_joins; /* those that ended while it waited for a sleep */
	uint32_t last_child;
	uint32_t barrier_waker, arrival; /* who will let it go, or 0; and its signal to that one */
	uint32_t first_arrived, next_arrived; /* those that it will let go */
	int64_t carried_ts; /* when it last got or left a CPU, if it carries goroutines */
};

struct builder {
	const struct survey *survey;
	const struct focus *focus;
	struct graph *graph;
	struct builder_thread *threads;
	uint32_t *last_carriers; /* by upid: the one that last did so, or 0 */
	struct occupancy occupancy;
	struct served served;
	struct spinners spinners;
	struct buckets buckets;
	uint32_t bucket;
	int64_t now, bucket_end_ts;
	struct loss_clocks clocks;
	struct requests requests;
};

static inline struct operation *append(struct builder *builder, uint32_t utid,
				       enum operation_kind kind, unsigned detail)
{
	struct builder_thread *thread = &builder->threads[utid];
	struct operation operation = { 0, thread->latency_ns, kind, detail, .ns = 0 };
	int64_t work_ns = thread->work_ns;

	thread->work_ns = thread->latency_ns = 0;
	return graph_append(builder->graph, utid, operation, work_ns);
}

/* Cuts a running thread's work at each edge between buckets that it has passed. */
static inline void catch_up(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];

	while (thread->bucket < builder->bucket) {
		int64_t edge_ts = buckets_start(&builder->buckets, ++thread->bucket);

		if (thread->bucket < builder->bucket &&
		    buckets_start(&builder->buckets, thread->bucket + 1) <= thread->running_ts)
			continue;
		thread->work_ns += MAX(edge_ts - thread->running_ts, 0);
		thread->running_ts = MAX(edge_ts, thread->running_ts);
		append(builder, utid, OPERATION_BUCKET, 0)->number = thread->bucket;
	}
}

static inline void count_work(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];

	if (thread->running_ts < 0)
		return;
	if (unlikely(thread->bucket != builder->bucket))
		catch_up(builder, utid);
	thread->work_ns += builder->now - thread->running_ts;
	thread->running_ts = builder->now;
}

static inline void add_samples(struct builder *builder, uint32_t utid)
{
	uint32_t *number = &builder->threads[utid].samples;
	size_t count;
	const struct sample *samples = samples_of(builder->survey->samples, utid, &count);

	for (; *number < count && samples[*number].ts < builder->now; ++*number)
		append(builder, utid, OPERATION_SAMPLE, 0)->number = *number;
}

static inline struct operation *add(struct builder *builder, uint32_t utid,
				    enum operation_kind kind, unsigned detail)
{
	count_work(builder, utid);
	if (unlikely(builder->graph->has_samples))
		add_samples(builder, utid);
	return append(builder, utid, kind, detail);
}

static inline void add_delay(struct builder *builder, uint32_t utid, unsigned source,
			     int64_t from_ts)
{
	int64_t ns = builder->now - MAX(from_ts, builder->focus->wall_start_ts);

	if (ns <= 0)
		return;
	add(builder, utid, OPERATION_DELAY, source)->ns = ns;
	builder->graph->has_unknown_delays |= source == WAKE_UNKNOWN;
	if (source == WAKE_DISK)
		requests_take_wait(&builder->requests, &builder->threads[utid].requests,
				   builder->graph->threads[utid].work_ns);
}

static inline void add_losses(struct builder *builder, uint32_t utid, double least_ns)
{
	double *lost_ns = builder->threads[utid].losses.lost_ns;

	for (unsigned loss = 0; loss < LOSSES; loss++) {
		if (unlikely(lost_ns[loss] >= least_ns)) {
			add(builder, utid, OPERATION_LOSS, loss)->ns = (int64_t)lost_ns[loss];
			builder->graph->threads[utid].lost_ns[loss] += (int64_t)lost_ns[loss];
			lost_ns[loss] = 0;
		}
	}
}

static inline bool is_in_graph(const struct builder *builder, uint32_t utid)
{
	return builder->threads[utid].is_alive ||
	       builder->graph->threads[utid].operations.tail_count;
}

static inline void add_dependency(struct builder *builder, uint32_t utid, uint32_t waker,
				  enum wait_kind kind)
{
	if (unlikely(!builder->threads[waker].is_alive)) {
		add(builder, utid, OPERATION_JOIN, kind)->utid = waker;
		return;
	}

	uint32_t number = ++builder->threads[waker].signals;
	struct operation *operation =
		add(builder, waker, OPERATION_SIGNAL,
		    builder->survey->threads[utid].stopped_ts == builder->now ? SIGNAL_STOPS_TICKS
									      : kind);

	operation->utid = utid;
	operation->number = number;
	operation = add(builder, utid, OPERATION_WAIT, kind);
	operation->utid = waker;
	operation->number = number;
}

static inline enum wait_kind kind_of_wait(const struct builder *builder, uint32_t utid)
{
	return survey_is_lock_wait(builder->survey, utid, builder->threads[utid].wait) ? WAIT_LOCK
										       : WAIT_PLAIN;
}

/* Takes the start of a wait at a barrier; and a wake-up that ends one, before it is added. */
void barriers_arrive(struct builder *builder, uint32_t utid);
void barriers_release(struct builder *builder, uint32_t waker);

void children_begin_thread(struct builder *builder, uint32_t utid);
void children_end_thread(struct builder *builder, const struct change *end);
/* Takes a parent's wait since `from_ts`, which `waker` has ended. Yields false if it is no wait for
 * its children. */
bool children_take_wake(struct builder *builder, uint32_t utid, uint32_t waker, int64_t from_ts);
