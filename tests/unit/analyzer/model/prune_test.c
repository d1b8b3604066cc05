#include "analyzer/model/model.h"
#include "tests/unit/suite.h"

#define SHELL 1

/* Feeds an event of CPU 0, one nanosecond after the last. */
static void feed(struct model *model, int32_t tid, struct event event)
{
	event.ts = model->now + 1;
	event.tid = tid;
	event.pid = EVENT_UNKNOWN;
	model_feed(model, &event);
}

static void switch_to(struct model *model, int32_t prev, enum task_state state, int32_t next)
{
	feed(model, prev,
	     (struct event){ .type = EVENT_SWITCH,
			     .sched_switch = { prev, next, .prev_state = state } });
}

static void run_child(struct model *model, int32_t tid)
{
	feed(model, SHELL,
	     (struct event){ .type = EVENT_FORK,
			     .fork = { .parent_tid = SHELL, .child_tid = tid } });
	switch_to(model, SHELL, TASK_PREEMPTED, tid);
	feed(model, tid,
	     (struct event){ .type = EVENT_EXEC, .exec = { tid, tid, slice_of("/bin/true") } });
	switch_to(model, tid, TASK_ZOMBIE, SHELL);
}

static struct model *start_shell(void)
{
	struct model *model = model_new(timeline_no_sink());

	switch_to(model, 0, TASK_RUNNABLE, SHELL);
	return model;
}

static void a_pruned_model_does_not_grow(void)
{
	AUTO(model) struct model *model = start_shell();

	for (int32_t tid = 2; tid < 1000; tid++) {
		run_child(model, tid);
		model_prune_dead(model, model->now + 1);
	}
	/* Item 0, the shell, and one child's place. The shell has no exec. */
	ASSERT_INT(model->threads.count, 3);
	ASSERT_INT(model->processes.count, 3);
	ASSERT_INT(model->execs.count, 2);
	ASSERT_INT(model->utids.count, 1);
	ASSERT_INT(model->upids.count, 0);
}

static void the_living_and_the_recently_dead_are_kept(void)
{
	AUTO(model) struct model *model = start_shell();

	run_child(model, 2);
	run_child(model, 3);
	model_prune_dead(model, model->now);
	ASSERT_INT(model_utid(model, SHELL), 1);
	ASSERT_INT(model_utid(model, 2), 0);
	ASSERT_INT(model_utid(model, 3), 3);
	ASSERT_TEXT(model->execs.items[model->processes.items[model_upid(model, 3)].exec].path,
		    "/bin/true");
}

static void gaps_are_dropped_only_when_none_is_open(void)
{
	AUTO(model) struct model *model = start_shell();

	feed(model, EVENT_UNKNOWN, (struct event){ .type = EVENT_LOST, .lost.count = 1 });
	model_prune_dead(model, model->now);
	ASSERT_INT(model->gaps.count, 1);
	switch_to(model, SHELL, TASK_SLEEPING, 0);
	model_prune_dead(model, model->now);
	ASSERT_INT(model->gaps.count, 0);
}

SUITE("prune", TEST(a_pruned_model_does_not_grow), TEST(the_living_and_the_recently_dead_are_kept),
      TEST(gaps_are_dropped_only_when_none_is_open));
