#include "analyzer/analysis/findings/teams.h"

#include <math.h>

/* A child wakes its parent a few times in any case: at exec, at exit, and with its output. */
#define LEAST_HANDOFFS 4
#define LEAST_HANDOFFS_TO_PARENT 16
#define LEAST_COST_SHARE 0.1

static bool is_habit(const struct handoff *handoff)
{
	return handoff->waits.count >= (handoff->waker->parent_upid == handoff->waiter->upid
						? LEAST_HANDOFFS_TO_PARENT
						: LEAST_HANDOFFS);
}

static size_t find_root(size_t *parents, size_t at)
{
	while (parents[at] != at)
		at = parents[at] = parents[parents[at]];
	return at;
}

static void gather(struct evidence *evidence, team_list *out)
{
	struct thread_stats *stats = evidence->stats.items;
	size_t count = evidence->stats.count;
	AUTO(mem)
	size_t *parents = mem_new(count, sizeof(*parents)),
	       *numbers = mem_new(count, sizeof(*numbers));

	for (size_t i = 0; i < count; i++)
		parents[i] = i;
	ARRAY_EACH(handoff, evidence->handoffs) {
		if (!is_habit(handoff))
			continue;

		size_t root = find_root(parents, handoff->waker - stats);

		parents[find_root(parents, handoff->waiter - stats)] = root;
		blocked_add(&handoff->waiter->on_peers, &handoff->waits);
		blocked_add(&handoff->waker->of_peers, &handoff->waits);
	}
	for (size_t i = 0; i < count; i++) {
		size_t *number = &numbers[find_root(parents, i)];

		if (!stats[i].on_peers.count && !stats[i].of_peers.count)
			continue;
		if (!*number) {
			(void)ARRAY_PUSH(*out);
			*number = out->count;
		}
		*ARRAY_PUSH(out->items[*number - 1].members) = &stats[i];
	}
}

bool team_is_one_process(const struct team *team)
{
	return team->members.items[0]->upid == team->members.items[team->members.count - 1]->upid;
}

/*
 * A lock may be waited for with a timeout, as Python's is: the timer wakes the thread, which asks
 * for the lock and waits again. Unlike a sleep, that happens only while another thread runs.
 */
static void count_timed_waits(const struct team *team, struct thread_stats *member)
{
	const struct blocked *timed = &member->waits[WAKE_TIMER];

	if (team_is_one_process(team) &&
	    member->on_peers.count * 2 * (int64_t)team->members.count >= timed->count &&
	    timed->stall_ns * 10 < timed->total_ns &&
	    member->alone_ns * 10 > member->running_ns * 7 &&
	    (double)member->running_ns * 4 * (double)team->members.count > team->running_ns)
		blocked_add(&member->on_peers, timed);
}

/* Time that a stage can be said to need: not that spent waiting for input. */
static double own_ns(const struct thread_stats *member)
{
	int64_t on_others_ns = member->waits[WAKE_TASK].total_ns - member->on_peers.total_ns -
			       member->outside_stall_ns;

	return (double)(member->running_ns + member->runnable_ns +
			member->waits[WAKE_TIMER].total_ns + member->waits[WAKE_DISK].total_ns +
			MAX(on_others_ns, 0));
}

/* Within a process, a thread that holds a lock long still has to wait for it now and then. */
static bool waits_for_nobody(const struct team *team, const struct thread_stats *member)
{
	double share = (double)member->on_peers.total_ns / (double)thread_stats_life_ns(member);

	if ((double)thread_stats_life_ns(member) < 0.7 * team->span_ns || share > 0.25)
		return false;
	return !team_is_one_process(team) || share < 0.03 ||
	       member->on_peers.count * 10 < member->of_peers.count;
}

/* "worker-1" and "worker-12". */
static bool have_like_names(const struct thread_stats *a, const struct thread_stats *b)
{
	size_t size = strcspn(a->name, "0123456789");

	return size == strcspn(b->name, "0123456789") && strncmp(a->name, b->name, size) == 0;
}

static enum team_shape shape_around_hub(const struct team *team)
{
	const struct thread_stats *hub = team->hub;
	double others = (double)team->members.count - 1, least_ns = INFINITY, most_ns = 0;
	bool are_alike = true;

	ARRAY_EACH(member, team->members) {
		if (*member == hub)
			continue;
		are_alike &=
			have_like_names(*member, hub) && (*member)->parent_upid == hub->parent_upid;
		least_ns = fmin(least_ns, (double)(*member)->running_ns);
		most_ns = fmax(most_ns, (double)(*member)->running_ns);
	}
	if (!are_alike || !team_is_one_process(team) ||
	    (double)(hub->running_ns + hub->runnable_ns) < own_ns(hub) / 2)
		return TEAM_STAGES;
	if (least_ns > 0.1 * (double)hub->running_ns && most_ns < 1.3 * least_ns &&
	    hub->running_ns > (int64_t)(1.5 * most_ns))
		return TEAM_BARRIER;
	/* An unfair lock may stay with one worker, who wakes the others in vain. */
	return others >= 3 && !hub->is_main ? TEAM_TURNS : TEAM_STAGES;
}

static enum team_shape shape_without_hub(struct team *team)
{
	double life_ns = 0, alone_ns = 0, busy_ns = 0;
	const struct thread_stats *loner = team->members.items[0];

	ARRAY_EACH(member, team->members) {
		life_ns += (double)thread_stats_life_ns(*member);
		alone_ns += (double)(*member)->alone_ns;
		busy_ns += own_ns(*member);
		loner = (*member)->alone_ns > loner->alone_ns ? *member : loner;
		if (!team->hub || (*member)->of_peers.total_ns > team->hub->of_peers.total_ns)
			team->hub = *member;
	}
	/* A main thread that does the part between rounds of parallel work is simply serial. */
	if (team_is_one_process(team) && loner->is_main && (double)loner->alone_ns > 0.8 * alone_ns)
		return TEAM_LOOSE;
	return team->waiting_ns > 0.25 * life_ns && busy_ns > 0.5 * team->span_ns ? TEAM_TURNS
										  : TEAM_LOOSE;
}

static void judge(const struct evidence *evidence, struct team *team)
{
	int64_t start_ts = INT64_MAX, end_ts = 0;

	ARRAY_EACH(member, team->members) {
		start_ts = MIN(start_ts, (*member)->start_ts);
		end_ts = MAX(end_ts, (*member)->end_ts);
		team->running_ns += (double)(*member)->running_ns;
	}
	team->span_ns = (double)MAX(end_ts - start_ts, 1);
	ARRAY_EACH(member, team->members) {
		count_timed_waits(team, *member);
		team->waiting_ns += (double)(*member)->on_peers.total_ns;
		team->cost_ns = fmax(team->cost_ns, (double)(*member)->on_peers.spare_ns);
		if (waits_for_nobody(team, *member) &&
		    (double)(*member)->of_peers.total_ns > 0.3 * team->span_ns &&
		    (!team->hub || (*member)->of_peers.total_ns > team->hub->of_peers.total_ns))
			team->hub = *member;
	}
	if (team->cost_ns < LEAST_COST_SHARE * evidence->wall_ns ||
	    (!evidence->is_scoped && team->running_ns < 0.3 * evidence->wall_ns))
		return;
	if (!team->hub)
		team->shape = shape_without_hub(team);
	else if (own_ns(team->hub) > 0.5 * (double)thread_stats_life_ns(team->hub))
		team->shape = shape_around_hub(team);
}

void teams_find(struct evidence *evidence, team_list *out)
{
	gather(evidence, out);
	ARRAY_EACH(team, *out)
		judge(evidence, team);
}

void team_list_cleanup(team_list *teams)
{
	ARRAY_EACH(team, *teams)
		free(team->members.items);
	free(teams->items);
}

void team_claim(const struct team *team)
{
	ARRAY_EACH(member, team->members)
		(*member)->is_claimed = true;
}
