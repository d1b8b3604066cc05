#include "analyzer/analysis/blame/relays.h"

#include "common/base/idmap.h"

/* A server with two clients has a few such turns by chance. */
#define LEAST_TURNS 4

struct relay {
	uint32_t last_waker; /* the upid that ended its last wait */
	uint32_t turns;
	bool was_for_callee;
	uint32_t told_family; /* the first that it has woken by the network since its last wait, but
				 for its waker */
	uint32_t waker_family;
	uint32_t socket; /* the object of its last sampled wait for one, which ended at socket_ts */
	int64_t socket_ts;
};

/* The process that a pool has connected to. */
struct listener {
	uint32_t family;
	/* With a backlog it waits for one process alone, and writes to another's socket in between.
	 */
	uint32_t sole_family, passes;
	uint32_t
		shared_sockets; /* among its threads; with several, it may take its work from one */
};

struct relays {
	const struct survey *survey;
	struct relay *threads;
	struct listener *listeners; /* by role */
	struct idmap waiters;	    /* by a socket's object: the last thread that waited for it */
};

/* The object that the sample waits for, if that is a socket's peer; or 0. */
static uint32_t peer_of(const struct samples *samples, const struct sample *sample)
{
	if (!sample->is_blocked || !sample->object_id ||
	    (sample->call && slice_starts_with(slice_of(sample->call), "accept")))
		return 0;

	const struct wait_object *object = samples_object(samples, sample->object_id);

	return object->kind == OBJECT_SOCKET && object->name ? sample->object_id : 0;
}

static void count_shared_sockets(struct relays *relays)
{
	const struct survey *survey = relays->survey;
	AUTO(idmap)
	struct idmap users = { 0 }; /* by role and object: its one thread, or UINT32_MAX */

	for (uint32_t utid = 0; samples_count(survey->samples) && utid < survey->focus->utid_limit;
	     utid++) {
		size_t count;
		const struct sample *samples = samples_of(survey->samples, utid, &count);
		uint32_t role = survey->threads[utid].role;

		for (size_t i = 0; i < count; i++) {
			uint32_t socket = peer_of(survey->samples, &samples[i]);
			uint64_t key = (uint64_t)role << 32 | socket;
			uint32_t user = socket ? idmap_get(&users, key) : utid;

			if (user == utid || user == UINT32_MAX)
				continue;
			idmap_put(&users, key, user ? UINT32_MAX : utid);
			relays->listeners[role].shared_sockets += user != 0;
		}
	}
}

struct relays *relays_new(const struct survey *survey)
{
	struct relays *relays = mem_new(1, sizeof(*relays));

	relays->survey = survey;
	relays->threads = mem_new(survey->focus->utid_limit, sizeof(*relays->threads));
	relays->listeners = mem_new(survey->role_count + 1, sizeof(*relays->listeners));
	count_shared_sockets(relays);
	return relays;
}

void relays_free(struct relays *relays)
{
	if (!relays)
		return;
	free(relays->threads);
	free(relays->listeners);
	idmap_cleanup(&relays->waiters);
	free(relays);
}

bool relays_has_connected(const struct relays *relays, uint32_t role)
{
	return relays->listeners[role].shared_sockets;
}

static uint32_t socket_of(const struct samples *samples, const struct step *step)
{
	size_t count;
	const struct sample *sample =
		samples_between(samples, step->to.utid, step->from.ts, step->to.ts, &count);

	return count ? peer_of(samples, sample) : 0;
}

void relays_end_wait(struct relays *relays, const struct step *step)
{
	const struct thread_facts *facts = relays->survey->threads;
	const struct change *wait = &step->from;
	struct relay *relay = &relays->threads[step->to.utid];
	struct relay *waker = &relays->threads[wait->other];

	if (wait->source == WAKE_NETWORK && wait->other && !facts[step->to.utid].role &&
	    !waker->told_family && facts[step->to.utid].family != waker->waker_family)
		waker->told_family = facts[step->to.utid].family;
	if (wait->source == WAKE_NETWORK && wait->other)
		relay->waker_family = facts[wait->other].family;

	uint32_t socket = unlikely(relay->turns) && wait->other
				  ? socket_of(relays->survey->samples, step)
				  : 0;

	if (!socket)
		return;

	struct listener *listener = &relays->listeners[facts[wait->utid].role];
	const struct relay *other = &relays->threads[idmap_get(&relays->waiters, socket)];

	if (other->socket == socket && other->socket_ts > wait->ts)
		listener->family = facts[wait->other].family;
	relay->socket = socket;
	relay->socket_ts = step->to.ts;
	idmap_put(&relays->waiters, socket, wait->utid);
}

/* Whether the wait is for the one process that its pool keeps waiting for, between writes to
 * another. */
static bool is_passing_on(struct relays *relays, const struct change *wait, bool has_called)
{
	const struct thread_facts *facts = relays->survey->threads;
	struct listener *listener = &relays->listeners[facts[wait->utid].role];
	struct relay *relay = &relays->threads[wait->utid];
	uint32_t family = facts[wait->other].family, told_family = relay->told_family;

	if (wait->source != WAKE_NETWORK || !wait->other)
		return false;
	relay->told_family = 0;
	if (!listener->passes)
		listener->sole_family = family;
	if (family != listener->sole_family)
		listener->passes -= MIN(listener->passes, MOST_CALLS);
	else if (has_called && told_family && told_family != family)
		listener->passes =
			MIN(listener->passes + MOST_CALLS, 2 * MOST_CALLS * REPEATED_WAKES);
	else if (listener->passes)
		listener->passes--;
	return family == listener->sole_family &&
	       listener->passes >= MOST_CALLS * REPEATED_WAKES / 2;
}

enum relay_side relays_judge(struct relays *relays, const struct change *wait, uint32_t last_woken)
{
	const struct survey *survey = relays->survey;
	const struct listener *listener = &relays->listeners[survey->threads[wait->utid].role];
	struct relay *relay = &relays->threads[wait->utid];
	uint32_t upid = wait->other ? survey->focus->threads[wait->other].upid : 0;

	if (upid && upid == last_woken && upid != relay->last_waker)
		relay->turns = MIN(relay->turns + 1, 2 * LEAST_TURNS);
	else if (relay->turns)
		relay->turns--;

	/* The recording's end cuts the last one short. */
	bool is_for_callee = upid ? survey->threads[wait->other].family == listener->family
				  : wait->source == WAKE_UNKNOWN && !relay->was_for_callee;

	relay->last_waker = upid;
	relay->was_for_callee = is_for_callee;

	bool passes_on = is_passing_on(relays, wait, upid == last_woken);

	if (relay->turns <= LEAST_TURNS && !passes_on)
		return RELAY_NONE;
	/* It may as well answer that one, and send the other its statistics. */
	if (relay->turns <= LEAST_TURNS)
		return listener->shared_sockets == 1	? RELAY_CALLEE
		       : samples_count(survey->samples) ? RELAY_NONE
							: RELAY_UNKNOWN;
	if (!listener->family || listener->shared_sockets != 1)
		return RELAY_UNKNOWN;
	return is_for_callee ? RELAY_CALLEE : RELAY_CLIENT;
}
