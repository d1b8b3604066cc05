#include "analyzer/model/cgroups.h"

#include <limits.h>

/* Each ancestor has a copy of its path, so a deeper cgroup counts as its ancestor at this depth. */
#define MAX_DEPTH 64

void cgroups_cleanup(struct cgroups *cgroups)
{
	interner_cleanup(&cgroups->paths);
	free(cgroups->parents.items);
	free(cgroups->threads.items);
	free(cgroups->moves.items);
}

static uint32_t add_child(struct cgroups *cgroups, uint32_t parent, struct slice path)
{
	uint32_t cgroup = interner_add(&cgroups->paths, path);

	if (cgroup > cgroups->parents.count)
		*ARRAY_PUSH(cgroups->parents) = parent;
	return cgroup;
}

uint32_t cgroups_add(struct cgroups *cgroups, struct slice path)
{
	path = slice_until_nul(path);
	if (!slice_starts_with(path, "/") || path.size > PATH_MAX)
		return 0;

	uint32_t cgroup = add_child(cgroups, 0, slice_of("/"));

	for (size_t size = 2, depth = 0; size <= path.size && depth < MAX_DEPTH; size++) {
		if (path.data[size - 1] == '/' || (size < path.size && path.data[size] != '/'))
			continue;
		cgroup = add_child(cgroups, cgroup, (struct slice){ path.data, size });
		depth++;
	}
	return cgroup;
}

static struct cgroup_history *history_of(struct cgroups *cgroups, uint32_t utid)
{
	while (cgroups->threads.count <= utid)
		(void)ARRAY_PUSH(cgroups->threads);
	return &cgroups->threads.items[utid];
}

uint32_t cgroups_at(const struct cgroups *cgroups, const struct model *model, uint32_t utid,
		    int64_t ts)
{
	while (utid && utid < cgroups->threads.count) {
		const struct cgroup_history *history = &cgroups->threads.items[utid];

		for (uint32_t at = history->last_move; at;
		     at = cgroups->moves.items[at - 1].previous)
			if (cgroups->moves.items[at - 1].ts <= ts)
				return cgroups->moves.items[at - 1].cgroup;
		if (history->first)
			return history->first;
		ts = MAX(model->threads.items[utid].start_ts, model->start.ts);
		utid = history->creator;
	}
	return 0;
}

static void move(struct cgroups *cgroups, const struct model *model, uint32_t utid, uint32_t cgroup)
{
	struct cgroup_history *history = history_of(cgroups, utid);
	uint32_t present = history->last_move ? cgroups->moves.items[history->last_move - 1].cgroup
					      : history->first;

	if (present == cgroup)
		return;
	*ARRAY_PUSH(cgroups->moves) =
		(struct cgroup_move){ model->now, cgroup, history->last_move };
	history->last_move = cgroups->moves.count;
}

/* The kernel names only the main thread when a whole process moves. */
static void take_move(struct cgroups *cgroups, const struct model *model, uint32_t utid,
		      uint32_t cgroup)
{
	uint32_t upid = model_upid(model, utid);
	const struct process *process = &model->processes.items[upid];

	move(cgroups, model, utid, cgroup);
	if (process->main_utid != utid)
		return;
	for (uint32_t other = model->threads.count - 1, left = process->live_threads - 1;
	     other && left; other--) {
		if (other == utid || model->threads.items[other].is_dead ||
		    model_upid(model, other) != upid)
			continue;
		move(cgroups, model, other, cgroup);
		left--;
	}
}

static void take_sighting(struct cgroups *cgroups, const struct model *model, uint32_t utid,
			  uint32_t cgroup)
{
	struct cgroup_history *history = history_of(cgroups, utid);

	if (!history->first && !history->last_move)
		history->first = cgroup;
	else
		move(cgroups, model, utid, cgroup);
}

void cgroups_feed(struct cgroups *cgroups, const struct model *model, const struct event *event)
{
	if (event->type == EVENT_FORK) {
		uint32_t child = model_utid(model, event->fork.child_tid),
			 creator = model_utid(model, event->fork.parent_tid);

		if (creator < child)
			history_of(cgroups, child)->creator = creator;
		return;
	}
	/* Another tool's trace has the moves of every hierarchy, and no cgroup to begin with. */
	if (event->type != EVENT_CGROUP || (event->cgroup.is_move && !cgroups->parents.count))
		return;

	uint32_t utid = model_utid(model, event->cgroup.tid);
	uint32_t cgroup =
		model->threads.items[utid].is_dead ? 0 : cgroups_add(cgroups, event->cgroup.path);

	if (cgroup && event->cgroup.is_move)
		take_move(cgroups, model, utid, cgroup);
	else if (cgroup)
		take_sighting(cgroups, model, utid, cgroup);
}

void cgroups_finish(struct cgroups *cgroups, const struct model *model)
{
	for (uint32_t utid = 1; cgroups->parents.count && utid < model->threads.count; utid++) {
		struct cgroup_history *history = history_of(cgroups, utid);
		uint32_t main_utid = model->processes.items[model_upid(model, utid)].main_utid;

		if (!history->first)
			history->first = cgroups_at(
				cgroups, model, history->creator ?: main_utid,
				MAX(model->threads.items[utid].start_ts, model->start.ts));
		history->creator = 0;
	}
}
