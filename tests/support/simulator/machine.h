/* The state of a simulated machine, which the simulator's parts share. */
#pragma once

#include <sys/param.h>
#include <sys/queue.h>

#include "common/base/units.h"
#include "tests/support/simulator.h"
#include "tests/support/simulator/cpu_mask.h"

#define START_TS NS_PER_S
#define NEVER INT64_MAX

TAILQ_HEAD(task_list, task);

/* The tasks that are queued with one affinity, oldest first. */
struct affinity {
	struct cpu_mask cpus;
	struct task_list queued;
};

enum run_state {
	QUEUED,
	RUNNING,
	BLOCKED,
	DEAD,
};

/* Where a task is in its code, and how far its sampling has come. */
struct task_code {
	const struct script_stack *stack; /* or NULL */
	const struct script_wait *wait;	  /* or NULL */
	enum work_kind work;
	enum work_kind spinning;	/* how it waits for a task; WORK_USEFUL if it blocks */
	int64_t spin_limit_ns, spun_ns; /* a limit of 0 is none */
	int64_t unsampled_ns;		/* its CPU time since its last running sample */
	int64_t waits_per_sample, waits_to_skip, wait_sample_ts;
	bool has_long_sample; /* of the wait that it is in */
	uint64_t random;
};

struct task {
	const struct role *role;
	struct task *parent; /* NULL for one that nobody waits for */
	struct simulated_task account;
	int32_t pid, parent_pid;
	char *command;

	enum run_state state;
	int64_t since_ts, ticket; /* when, and in what order, it came to that state */
	int cpu;
	struct affinity *affinity;
	struct task_list *waits_in; /* or NULL */
	TAILQ_ENTRY(task) link;	    /* in `waits_in`, or in its affinity's queue */
	TAILQ_ENTRY(task) cpu_link; /* in its CPU's queue */
	int64_t work_left_ns;	    /* while it is off the CPU, or has just been given work */
	int64_t due_ts;		    /* of the interrupt that will wake it; 0 for none */

	size_t next; /* its step */
	int64_t repeats[SCRIPT_MAX_DEPTH];
	int64_t timeout_ns;
	int64_t barrier_round; /* that it waits to see completed, from 1; 0 for none */
	int children;
	bool is_killed;
	/* Work has its own stream, so that a script with other waits still does the same work. */
	uint64_t work_random, wait_random;
	struct task_code code;
};

struct processor {
	struct task *running;
	struct task_list queued;
	int load; /* tasks running and queued */
	int64_t work_end_ts, slice_end_ts;
};

struct object_state {
	struct task *holder;
	int64_t count; /* items, arrivals at a barrier, or rounds of a shared loop */
	int64_t rounds;
	struct task_list waiters, senders;
};

struct timer {
	int64_t ts;
	struct task *task;
};

struct arrival {
	int64_t ts;
	uint64_t random;
};

struct quota {
	int64_t left_ns, period_end_ts, sample_ts;
	int64_t throttled_ts; /* 0 while the scope may run */
	int64_t periods, throttled_periods, throttled_ns;
	struct task_list held;
};

struct code {
	struct simulated_function *accounts; /* by the script's stacks: their own times */
	int64_t scan_ts;		     /* of the next search for long waits */
	ARRAY(struct event_frame) frames;    /* of the sample being emitted */
};

struct machine {
	struct script script;
	void (*emit)(void *context,
		     const struct event *event); /* NULL until the recording starts */
	void *context;
	int64_t now, tickets;
	ARRAY(struct task *) tasks;
	int dying; /* tasks that exit_group has killed, and that have yet to end */

	struct processor cpus[SCRIPT_MAX_CPUS];
	/* CPUs with no task; with one that is due for its next step, or past its slice; with a
	 * queue. */
	struct cpu_mask idle, ready, expired, contended;
	ARRAY(struct affinity *) affinities;
	int running_in_scope;

	ARRAY(struct timer) timers; /* a heap */
	struct arrival *arrivals;   /* by the script's requests */
	struct object_state *objects;
	int64_t *born, *named; /* by role: tasks so far of the role, and of its command line */
	struct quota quota;
	struct code code;
};

static inline const struct action *task_action(const struct task *task)
{
	return &task->role->actions.items[task->next];
}

/* recording.c */
#define EMIT(machine, on_cpu, kind, ...)                                                        \
	((machine)->emit                                                                        \
		 ? recording_emit(machine, on_cpu, (struct event){ .type = kind, __VA_ARGS__ }) \
		 : (void)0)
void recording_emit(struct machine *machine, int cpu, struct event event);
/* The name of a task, or of the idle task for NULL. */
struct slice recording_name(const struct task *task);
/* The main thread of a task's process. */
const struct task *recording_leader(const struct machine *machine, const struct task *task);
void recording_note_arguments(struct machine *machine, const struct task *task);
void recording_start(struct machine *machine);
void recording_stop(struct machine *machine);

/* scheduler.c */
void scheduler_init(struct machine *machine);
/* The affinity for a CPU list, or for all CPUs if that is NULL. The machine owns it. */
struct affinity *scheduler_affinity(struct machine *machine, const char *list);
void scheduler_set_state(struct machine *machine, struct task *task, enum run_state state);
/* Finds a queue for a task that has become QUEUED. The event of a migration is on `cpu`. */
void scheduler_enqueue(struct machine *machine, int cpu, struct task *task);
void scheduler_dequeue(struct machine *machine, struct task *task);
/* Takes the CPU's task off it in the state `left`, and runs the next, if there is one. */
void scheduler_switch(struct machine *machine, int cpu, enum task_state left);
void scheduler_wake(struct machine *machine, int cpu, struct task *task,
		    enum event_context context);
/* Replaces the work that a task has to do before its next step. */
void scheduler_give_work(struct machine *machine, struct task *task, int64_t ns);
/* Does everything that takes no time. */
void scheduler_settle(struct machine *machine);
/* When work or a slice next ends; scheduler_tick() takes note once that time has come. */
int64_t scheduler_next_ts(const struct machine *machine);
void scheduler_tick(struct machine *machine);

/* steps.c */
/* Adds a task that is there from the start. */
void steps_boot_task(struct machine *machine, const struct role *role, bool is_outside);
/* Has a running task take its next step. */
void steps_take(struct machine *machine, struct task *task);

/* interrupts.c */
void interrupts_init(struct machine *machine);
void interrupts_arm(struct machine *machine, struct task *task, int64_t after_ns);
/* `reader` may be NULL. */
void interrupts_send_packet(struct machine *machine, const struct task *sender,
			    struct task *reader);
int64_t interrupts_next_ts(const struct machine *machine);
void interrupts_tick(struct machine *machine);

/* quota.c */
void quota_init(struct machine *machine);
int64_t quota_next_ts(const struct machine *machine);
void quota_charge(struct machine *machine, int64_t dur);
void quota_tick(struct machine *machine);
void quota_sample(struct machine *machine);

/* code.c */
void code_init(struct machine *machine);
void code_start(struct machine *machine);
/* When the next sample may be due; code_tick() emits it once that time has come. */
int64_t code_next_ts(const struct machine *machine);
void code_charge(struct machine *machine, int64_t dur);
void code_tick(struct machine *machine);
/* Call it just before a task blocks, and as its wait ends. */
void code_begin_wait(struct machine *machine, struct task *task);
void code_end_wait(struct machine *machine, const struct task *task, int64_t dur);
void code_add_functions(const struct machine *machine, simulated_functions *functions);
