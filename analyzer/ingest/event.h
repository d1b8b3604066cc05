/*
 * The typed event stream: all that the model learns of a recording, whatever the file's format.
 *
 * Events come in time order; equal times go by CPU, then by file order. What is true of the whole
 * recording (facts, warnings, counts) is an event too, with no CPU, so that the stream can be
 * written out and read back with nothing lost. The ts of those three kinds is ignored.
 *
 * Slices are borrowed until the next event, and are raw bytes. A name may be a fixed-size field:
 * it ends at its first NUL, if it has one. An empty slice is "not known".
 */
#pragma once

#include <stdint.h>

#include "common/base/slice.h"

#define EVENT_NO_CPU (-1)
/* A pid, priority, count or other number that the trace does not give. */
#define EVENT_UNKNOWN (-1)
/* Priorities go down to -1, for deadline tasks. */
#define EVENT_NO_PRIORITY INT16_MIN

/* The EVENT_ANOMALY that says that some calls' entries or returns are missing here. */
#define ANOMALY_CALL_EVENTS_LOST "call_events_lost"
/* The EVENT_ANOMALY that counts the samples that the kernel or the collector dropped. */
#define ANOMALY_SAMPLES_LOST "samples_lost"
/* The EVENT_ANOMALY that counts the calls of an allocator whose result was not seen. */
#define ANOMALY_ALLOC_UNSEEN "alloc_result_unseen"

/* A task's state as the kernel reports it. The numbers are stored in databases. */
enum task_state {
	TASK_NOT_KNOWN,
	TASK_RUNNABLE,	/* R */
	TASK_PREEMPTED, /* R+ */
	TASK_SLEEPING,	/* S */
	TASK_BLOCKED,	/* D, also D|K and D|W */
	TASK_IDLE,	/* I, also D|N: a kernel thread with no work */
	TASK_STOPPED,	/* T */
	TASK_TRACED,	/* t */
	TASK_PARKED,	/* P */
	TASK_ZOMBIE,	/* Z: the last switch */
	TASK_DEAD,	/* X, or x before Linux 4.14: the last switch */
};

/* What the CPU was doing when it wrote the event. */
enum event_context {
	CONTEXT_UNKNOWN, /* text with no flags column */
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_HARDIRQ, /* also an NMI, and a hard interrupt within a soft one */
};

enum event_type {
	EVENT_OTHER,	     /* of no use to the model, but the recording reaches its ts */
	EVENT_SWITCH,	     /* .sched_switch */
	EVENT_WAKING,	     /* .wake: sched_waking */
	EVENT_WAKEUP,	     /* .wake: sched_wakeup */
	EVENT_WAKEUP_NEW,    /* .wake: sched_wakeup_new */
	EVENT_MIGRATE,	     /* .migrate */
	EVENT_FORK,	     /* .fork: task_newtask, sched_process_fork; one birth may have both */
	EVENT_EXEC,	     /* .exec */
	EVENT_RENAME,	     /* .named: task_rename, with the new name */
	EVENT_EXIT,	     /* .named: sched_process_exit */
	EVENT_EXIT_CALL,     /* .exit_call: sys_enter_exit_group, sys_enter_exit */
	EVENT_SIGNAL_SENT,   /* .signal: signal_generate */
	EVENT_SIGNAL_TAKEN,  /* .signal: signal_deliver */
	EVENT_IRQ_ENTER,     /* .irq: irq_handler_entry */
	EVENT_IRQ_EXIT,	     /* .irq */
	EVENT_SOFTIRQ_RAISE, /* .irq: the number is the vector */
	EVENT_SOFTIRQ_ENTER, /* .irq */
	EVENT_SOFTIRQ_EXIT,  /* .irq */
	EVENT_TIMER_ENTER,   /* .timer: hrtimer_expire_entry, timer_expire_entry */
	EVENT_TIMER_EXIT,
	EVENT_TIMER_SET,      /* .timer: hrtimer_start */
	EVENT_VECTOR_ENTER,   /* .irq: an interrupt of the CPU's own, such as local_timer_entry */
	EVENT_VECTOR_EXIT,    /* .irq */
	EVENT_RECLAIM_BEGIN,  /* .reclaim: the thread has to find free memory before it can go on */
	EVENT_RECLAIM_END,    /* .reclaim */
	EVENT_OOM_KILL,	      /* .named: mark_victim */
	EVENT_CPU_COUNTERS,   /* .cpu_counters */
	EVENT_PRESSURE,	      /* .pressure */
	EVENT_MEMORY,	      /* .memory */
	EVENT_BLOCK_ISSUE,    /* .block: block_rq_issue */
	EVENT_BLOCK_COMPLETE, /* .block: block_rq_complete */
	EVENT_CPU_IDLE,	  /* .cpu_state: the value is the idle state entered, or -1 on leaving */
	EVENT_CPU_ONLINE, /* .cpu_state: the value is 1 for online, 0 for offline */
	EVENT_SUSPEND, /* .cpu_state: the value is 1 as the machine is suspended, 0 as it resumes */
	EVENT_STACK,   /* .stack: the kernel stack of the event before it on this CPU */
	EVENT_LOST,    /* .lost: events are missing between this CPU's last and its next */
	EVENT_START,
	EVENT_STOP,
	EVENT_MARK,	   /* .mark: percept mark, or another write to trace_marker */
	EVENT_CALL_ENTER,  /* .call: a traced function, or a span "B|pid|name" */
	EVENT_CALL_EXIT,   /* .call: its return, or "E|pid" */
	EVENT_TASK,	   /* .task: a thread that exists */
	EVENT_ARGV,	   /* .argv */
	EVENT_CWD,	   /* .cwd: a process's working folder, just after its exec */
	EVENT_EXIT_STATUS, /* .exit_status */
	EVENT_SCOPE,	   /* .scope */
	EVENT_THROTTLE,	   /* .throttle */
	EVENT_CGROUP,	   /* .cgroup: the cgroup that a thread is in, or moves to */
	EVENT_CGROUP_STAT, /* .cgroup_stat */
	EVENT_FACT,	   /* .fact: see common/tracefile/facts.h */
	EVENT_WARNING,	   /* .fact.value: a sentence for every report, with the remedy */
	EVENT_COUNT,	   /* .count: adds to event_count, by the kernel's bare event name */
	EVENT_ANOMALY,	   /* .count: adds to anomaly, by a snake_case name */
	EVENT_SAMPLE,	   /* .sample: the user stack of the thread `tid`; it has no CPU */
	EVENT_ALLOC,	   /* .heap: an allocator returns */
	EVENT_FREE,	   /* .heap: a call that frees or resizes a block begins */
	EVENT_ALLOC_STOP,  /* those two are not traced from here on */
	EVENT_TYPE_COUNT,
};

enum scope_role {
	SCOPE_COMMAND = 1, /* in scope, and its life is the wall time */
	SCOPE_MEMBER,
	SCOPE_SELF, /* percept */
};

enum reclaim_kind {
	RECLAIM_DIRECT,
	RECLAIM_CGROUP,
	RECLAIM_COMPACTION,
};

/* What a blocked thread waits on. The numbers are stored in databases. */
enum wait_object_kind {
	OBJECT_NONE,
	OBJECT_FUTEX,  /* `cache_lock`, `table+0x40` or `0x55d0c0de1230` */
	OBJECT_FILE,   /* its path */
	OBJECT_PIPE,   /* its other end, such as `gzip (pid 123)`, or else `pipe:[inode]` */
	OBJECT_SOCKET, /* its peer */
	OBJECT_CHILD,  /* its pid, or empty for any */
};

/* One frame of a user stack. */
struct event_frame {
	struct slice function; /* demangled; `module+0xoffset` if stripped */
	struct slice module;   /* a path, "[jit]" or "[vdso]" */
	struct slice file;
	int32_t line;	 /* 0 if not known */
	bool is_inlined; /* into the next frame */
	uint32_t number; /* see event_sample's numbering */
};

/*
 * Running samples come at about 99 or 199 Hz of a thread's CPU time.
 *
 * A blocked sample's ts lies inside the blocked stretch, or within microseconds before the switch
 * that begins it. A thread that blocks rarely has a sample for each wait. One that blocks often has
 * about 200 a second, chosen by count, and one for each long wait (over about 10 to 20 ms). A wait
 * may have more than one.
 */
struct event_sample {
	const struct event_frame *frames; /* innermost first */
	size_t count;
	/*
	 * A source may number its stacks and frames, from 1. For as long as `numbering` stays the
	 * same, equal numbers mean equal frames.
	 */
	uint32_t numbering, stack_number;
	bool is_cut; /* the outermost frames are missing */
	bool is_blocked;
	bool in_kernel;	   /* running: the CPU was in kernel mode */
	bool is_pausing;   /* running: at a spin hint such as `pause`, or in a tight loop on one */
	int64_t period_ns; /* running: the CPU time that the sample stands for */
	struct slice call; /* the system call's name */
	enum wait_object_kind object_kind;
	struct slice object;
	struct slice operation; /* "read", "write", "sync", "lock", "accept", "connect" or "wait" */
};

/* A reading of a cgroup's CPU quota and its counters, which are running totals. */
struct event_cgroup_stat {
	struct slice path;
	int64_t quota_ns, period_ns; /* 0 for none */
	int64_t periods, throttled_periods, throttled_ns;
};

struct event_heap {
	uint64_t address;
	bool is_resize; /* EVENT_FREE; the rest is for EVENT_ALLOC */
	/* With no address: the thread's latest resize failed, and its block here lives on. */
	uint64_t kept_address;
	int64_t size;
	struct slice function, caller;
};

struct event {
	int64_t ts; /* from 0 to 2^62 */
	enum event_type type;
	enum event_context context;
	int32_t tid; /* the task on the CPU: 0 is idle; may be EVENT_UNKNOWN */
	int32_t pid; /* that task's process, where the trace tells; else EVENT_UNKNOWN */
	int32_t cpu; /* below MAX_CPUS, or EVENT_NO_CPU for what the kernel did not write */

	union {
		struct {
			int32_t prev_tid, next_tid;
			int16_t prev_priority, next_priority;
			enum task_state prev_state;
			struct slice prev_name, next_name;
		} sched_switch;
		struct {
			int32_t tid;
			int32_t cpu; /* target_cpu, as written */
			struct slice name;
		} wake;
		struct {
			int32_t tid, from_cpu, to_cpu;
		} migrate;
		struct {
			int32_t parent_tid, child_tid;
			int32_t is_thread; /* CLONE_THREAD: 1, 0 or EVENT_UNKNOWN */
			struct slice name;
		} fork;
		struct {
			int32_t tid, old_tid;
			struct slice path;
		} exec;
		struct {
			int32_t tid;
			struct slice name;
		} named;
		struct {
			int32_t code;
			bool whole_process;
		} exit_call;
		struct {
			int32_t number;
			int32_t tid; /* the target */
			/* Sent: it was queued, not ignored. Taken: the action is SIG_DFL. */
			bool effective;
		} signal;
		struct {
			int32_t number;
			struct slice name; /* EVENT_IRQ_ENTER and EVENT_VECTOR_ENTER only */
		} irq;
		/* Its times are on the timer's own clock. Each field is 0 if it is not known. */
		struct {
			int64_t id;
			int64_t now;	       /* EVENT_TIMER_ENTER */
			int64_t due, slack_ns; /* EVENT_TIMER_SET */
		} timer;
		struct {
			enum reclaim_kind kind;
		} reclaim;
		/* These two tell of the `dur` before ts. */
		struct {
			int32_t cpu;
			int64_t dur, steal_ns, hardirq_ns, softirq_ns;
		} cpu_counters;
		struct {
			int64_t dur, cpu_ns, io_ns, io_full_ns, memory_ns, memory_full_ns;
		} pressure;
		struct {
			int32_t pid;
			int64_t resident_bytes, major_faults; /* the second is a running total */
		} memory;
		struct {
			uint32_t major, minor;
			uint64_t sector;
			uint32_t sectors;
			int32_t error;
			struct slice operation; /* rwbs, such as "WS" */
		} block;
		struct {
			int32_t cpu, value;
		} cpu_state;
		struct {
			const struct slice *functions; /* innermost first, with no offsets */
			size_t count;
		} stack;
		struct {
			int64_t count; /* or EVENT_UNKNOWN */
		} lost;
		struct {
			int32_t tid;
			struct slice text;
			struct slice data; /* .data is NULL for none */
		} mark;
		struct {
			struct slice function;	/* empty at a span's end */
			struct slice caller;	/* on entry */
			struct slice values;	/* the arguments or the result, as text */
			uint64_t stack_pointer; /* 0 if not known */
			uint64_t
				goroutine; /* or 0; its stack pointer counts from its stack's top */
			bool is_span;
			bool is_tail_call;  /* an entry by a jump from a traced function */
			bool is_rejected;   /* a return whose result fails --where: drop the call */
			bool is_unfinished; /* no return, but a sign that the call was left earlier
					     */
		} call;
		struct {
			int32_t tid, pid, parent_pid, cpu;
			int16_t priority;
			bool is_kernel;
			enum task_state state;
			struct slice name;
		} task;
		struct {
			int32_t pid;
			struct slice arguments; /* each ends in a NUL; the last may lack it */
		} argv;
		struct {
			int32_t pid;
			struct slice path;
		} cwd;
		struct {
			int32_t tid;
			int32_t status; /* as from wait() */
		} exit_status;
		struct {
			int32_t pid;
			enum scope_role role;
		} scope;
		struct {
			int64_t periods, throttled_periods, throttled_ns; /* running totals */
		} throttle;
		struct {
			int32_t tid;
			bool is_move; /* at this very moment; a main thread takes its process along
				       */
			struct slice path;
		} cgroup;
		struct event_cgroup_stat cgroup_stat;
		struct {
			struct slice key, value;
		} fact;
		struct {
			struct slice name;
			int64_t count;
		} count;
		struct event_sample sample;
		struct event_heap heap;
	};
};

/* Whether events of this type have a time: those about the whole recording do not. */
static inline bool event_type_is_timed(enum event_type type)
{
	return type != EVENT_FACT && type != EVENT_WARNING && type != EVENT_COUNT &&
	       type != EVENT_ANOMALY;
}

/* Whether a switch tells only what runs next, as a CPU's first does in Perfetto's compact form. */
static inline bool event_is_switch_from_unknown(const struct event *event)
{
	return event->sched_switch.prev_tid == EVENT_UNKNOWN &&
	       event->sched_switch.prev_state == TASK_NOT_KNOWN;
}

/* Of signal_generate's result: 0 is delivered, and 4 is delivered without its siginfo. */
static inline bool signal_was_delivered(int64_t result)
{
	return result == 0 || result == 4;
}

/*
 * Takes cpuhp_enter. A CPU runs the upper steps itself, whichever way it is going. Another runs the
 * lower ones for it, and their target tells: 0 is offline.
 */
static inline void event_set_hotplug_step(struct event *event, int32_t cpu, int64_t target)
{
	event->type = cpu == event->cpu ? EVENT_OTHER : EVENT_CPU_ONLINE;
	event->cpu_state.cpu = cpu;
	event->cpu_state.value = target != 0;
}

/* Takes suspend_resume. Of its many steps, the machine sleeps in one. */
static inline void event_set_suspend_step(struct event *event, struct slice action, bool begins)
{
	event->type = slice_starts_with(action, "machine_suspend") ? EVENT_SUSPEND : EVENT_OTHER;
	event->cpu_state.value = begins;
}

/* As in SQL: "futex", "file", "pipe", "socket" or "child". NULL for any other kind. */
static inline const char *wait_object_kind_name(unsigned kind)
{
	static const char *const names[] = {
		[OBJECT_FUTEX] = "futex",   [OBJECT_FILE] = "file",   [OBJECT_PIPE] = "pipe",
		[OBJECT_SOCKET] = "socket", [OBJECT_CHILD] = "child",
	};

	return kind <= OBJECT_CHILD ? names[kind] : NULL;
}
