/*
 * The simulator's scripts. A line is a setting, a comment after "#", or a role: a command line, a
 * colon, and steps with semicolons between. The first role is the command.
 *
 * Settings
 *	cpus N			2 if left out
 *	seed N			for jitter and for the arrival of requests
 *	scheduler per-cpu	a run queue for each CPU, as in Linux; otherwise all CPUs share one
 *	taskset LIST		the scope's affinity, which the recording tells
 *	quota T PERIOD		the scope's cgroup may run for T in each period
 *	queue Q SIZE		a queue holds two items unless this says otherwise
 *	loopback Q		those that wait for its items are woken by the network, as at a
 *socket requests Q T [FROM TO]	the network adds items to Q at random, T apart on average attach T
 *the first role is already running, and is recorded for T machine T		likewise, but the
 *scope is the whole machine
 *
 * Roles
 *	outside NAME: ...	is beyond the scope, and there from the start
 *	[LABEL] NAME: ...	steps call it LABEL; otherwise they give the start of its line
 *	worker-{}: ...		"{}" counts the tasks that have had this command line, from 0
 *
 * Steps. A time such as 5ms~20% varies evenly by up to that share.
 *	work T
 *	sleep T | disk T | net T | device IRQ T		wait for an interrupt
 *	spawn ROLE | thread ROLE	start a child
 *	background ROLE			start a thread that does not count as a child
 *	join				wait to be woken by the last child's end
 *	slots N				wait until fewer than N children live; each end wakes it
 *	poll T				sleep for T at a time until no child lives
 *	lock [NAME] | unlock [NAME]	the lock passes to the task that has waited longest
 *	barrier NAME N			the last of N to arrive wakes the others
 *	send Q | receive Q
 *	timeout T			from now on, a wait for a task is taken up again every T
 *	repeat N ... end | forever ... end
 *	share NAME N ... end		N rounds in all, among the tasks that come here
 *	pin CPU | affinity LIST		children inherit it
 *	mark TEXT | enter FUNCTION | leave FUNCTION
 *	exit CODE			a negative code is a signal
 *	exit_group			also ends the process's other threads, a moment later
 *
 * Code. A script with a "stack" step is sampled as the collector would do it: each 5.025 ms of a
 * task's CPU time, about 200 of its waits a second, and each wait that lasts for 10 to 20 ms. Tasks
 * beyond the scope are not. simulate_code() gives each function's true time.
 *	stack FRAME > FRAME ...		from now on the task is in this stack, outermost first. A
 *frame is [MODULE!]FUNCTION[@FILE:LINE], such as main@a.c:7 or libc.so.6!memcpy; the module is the
 *task's program if left out. A first frame "..." makes it a cut stack. A wait adds a frame of the C
 *library, such as futex_wait.
 *	on KIND OPERATION NAME		until the next "stack", its waits are on this object, such
 *as "on file sync /db/wal". KIND is futex, file, pipe, socket or child. Otherwise a lock, a barrier
 *or a queue is a futex of its name, and "join" and "slots" wait for any child. system T
 *work in kernel mode spin T				work in a loop on `pause` spinning HOW [T]
 *from now on, a wait for a task burns the CPU: for T before it blocks, or else for ever. It looks
 *again every 10 us. HOW is pause, yield (in sched_yield), plain (nothing tells) or off.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "analyzer/ingest/event.h"
#include "common/base/array.h"

#define SCRIPT_MAX_CPUS 256
#define SCRIPT_MAX_DEPTH 8 /* of loops */

enum verb {
	VERB_WORK,
	VERB_SLEEP,
	VERB_DISK,
	VERB_NET,
	VERB_DEVICE,
	VERB_SPAWN,
	VERB_THREAD,
	VERB_BACKGROUND,
	VERB_JOIN,
	VERB_SLOTS,
	VERB_POLL,
	VERB_LOCK,
	VERB_UNLOCK,
	VERB_BARRIER,
	VERB_SEND,
	VERB_RECEIVE,
	VERB_TIMEOUT,
	VERB_REPEAT,
	VERB_FOREVER,
	VERB_SHARE,
	VERB_END,
	VERB_PIN,
	VERB_AFFINITY,
	VERB_MARK,
	VERB_ENTER,
	VERB_LEAVE,
	VERB_EXIT,
	VERB_EXIT_GROUP,
	VERB_STACK,
	VERB_ON,
	VERB_SYSTEM,
	VERB_SPIN,
	VERB_SPINNING,
	VERB_COUNT,
};

/* What a task's work is. The first four are the targets of VERB_SPINNING. */
enum work_kind {
	WORK_USEFUL,
	WORK_PAUSE,
	WORK_YIELD,
	WORK_PLAIN_SPIN,
	WORK_SYSTEM,
};

struct action {
	enum verb verb;
	const char *word;
	int64_t number;
	int jitter_percent;
	int depth;	/* of a loop's two ends: how many loops are around it */
	size_t partner; /* of a loop's two ends: the index of the other */
	size_t target;	/* the index of the role, object, stack or wait that `word` names */
};

struct role {
	const char *label, *command;
	bool is_outside;
	size_t namesake;	      /* the first role with this command line */
	ARRAY(struct action) actions; /* the last is an exit */
};

/* A lock, a barrier, a queue or a shared loop. */
struct object {
	enum verb verb; /* VERB_LOCK, VERB_BARRIER, VERB_SEND or VERB_SHARE */
	const char *name;
	int64_t capacity; /* of a queue */
	bool is_loopback;
};

struct script_stack {
	ARRAY(struct event_frame) frames; /* innermost first */
	bool is_cut;
};

/* The object of an "on" step. */
struct script_wait {
	enum wait_object_kind kind;
	struct slice operation, name;
};

struct requests {
	size_t queue;
	int64_t gap_ns, from_ns, to_ns; /* from the recording's start; to_ns is 0 for always */
};

struct script {
	char *text;
	int cpus;
	uint64_t seed;
	bool has_cpu_queues, is_whole_machine;
	const char *taskset; /* or NULL */
	int64_t quota_ns, period_ns;
	int64_t duration_ns; /* 0: the recording ends with the command */
	ARRAY(struct role) roles;
	ARRAY(struct object) objects;
	ARRAY(struct requests) requests;
	ARRAY(struct script_stack) stacks;
	ARRAY(struct script_wait) waits;
};

/* Exits with status 2 on a bad script. */
struct script script_parse(const char *text);
void script_cleanup(struct script *script);
