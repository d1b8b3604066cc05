/*
 * The last thread at a barrier wakes the others, and nothing shows that it needed them. But in a
 * replay it may be the first. So each signals its arrival, and the last waits for all of those.
 */
#include "analyzer/analysis/replay/builder.h"

/* A producer that wakes all of its consumers is not like them, and is never woken with them. */
static bool meet(const struct thread_facts *waiter, const struct thread_facts *waker)
{
	return waker->role && !waker->is_carrier &&
	       (waker->role == waiter->role || waker->barrier_waits ||
		(waiter->is_main && waker->rounds));
}

void barriers_arrive(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];
	uint32_t waker = thread->wait.other;

	if (thread->wait.whole || thread->barrier_waker || waker == utid ||
	    !meet(&builder->survey->threads[utid], &builder->survey->threads[waker]))
		return;

	struct operation *signal = add(builder, utid, OPERATION_SIGNAL, WAIT_PLAIN);

	signal->utid = thread->barrier_waker = waker;
	signal->number = thread->arrival = ++thread->signals;
	thread->next_arrived = builder->threads[waker].first_arrived;
	builder->threads[waker].first_arrived = utid;
}

void barriers_release(struct builder *builder, uint32_t waker)
{
	struct builder_thread *threads = builder->threads;

	for (uint32_t at = threads[waker].first_arrived; at; at = threads[at].next_arrived) {
		threads[at].barrier_waker = 0;
		if (!threads[waker].is_alive)
			continue;

		struct operation *wait = add(builder, waker, OPERATION_WAIT, WAIT_PLAIN);

		wait->utid = at;
		wait->number = threads[at].arrival;
	}
	threads[waker].first_arrived = 0;
}
