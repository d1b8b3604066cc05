/*
 * The first pass of a diagnosis: what each thread is, and what its waits were really for. The path,
 * the blame and the replay all read the timeline through this survey, so they cannot disagree.
 *
 * walk.c walks the timeline, with wakes.c for barriers, polls.c and sleep_run.c for timeouts, and
 * collisions.c for chance meetings. Afterwards exits.c finds who ended each process, roles.c which
 * threads are alike, slots.c which children waited for a job slot, sharing.c which threads shared
 * their work, spins.c which of them waited on a CPU, and pauses.c which stopped the rest.
 */
#pragma once

#include "analyzer/analysis/runners.h"
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/focus.h"
#include "analyzer/derive/samples.h"
#include "analyzer/timeline/lookahead.h"
#include "common/base/array.h"
#include "common/base/units.h"

/* The end_ts of a thread that outlived the window. */
#define STILL_ALIVE INT64_MAX
/* Fewer wake-ups between two threads than this can come from start-up and exit alone. */
#define REPEATED_WAKES 16
/* A process that runs for less than this spends most of it in fork, exec and exit. */
#define BRIEF_PROCESS_NS (5 * NS_PER_MS)
/* With no more work than this between two waits for the disk, a thread only made the request. */
#define MAX_REQUEST_NS (100 * NS_PER_US)

/* With fewer CPUs in use than this, threads are said to run alone. */
#define ALONE_CPUS 1.25
/* Generations, as in flock, sh, make, gcc and cc1. */
#define MAX_DESCENT 8

typedef ARRAY(uint32_t) utid_list;

enum wait_mark {
	WAIT_BARRIER = 1,    /* one waker ended it and several others at once */
	WAIT_PEERS_IDLE = 2, /* for a good part of it, no like thread had anything to do */
};

/*
 * Timer sleeps that were really one wait. Either they were timeouts, and `source` or the thread
 * `other` ended the last piece; or they polled, and at end_ts `other` did what was polled for.
 */
struct long_wait {
	int64_t start_ts, end_ts;
	uint32_t other, pieces;
	uint8_t marks, source;
	bool is_poll;
	bool is_tried_again; /* of a poll: it found nothing, and another process's sleep takes it up
			      */
	bool is_for_end;     /* of such a poll: `other` is done once it has ended */
	bool is_for_holder;  /* of a poll: `other` is a like process that worked all through it */
	bool is_for_start;   /* of a poll: `other` is a server, and done once it has started up */
	bool is_guess;	     /* the sleeps may have nothing to do with `other` */
	bool is_call; /* `other` is of a process beyond the focus, which it had called before */
	int64_t last_piece_ns; /* of timeouts */
};

/* A short wait for a thread that was on an errand of its own: see collisions.h. */
struct collision {
	int64_t start_ts, end_ts;
};

/* Wake-ups of one thread by another, outside barriers. */
struct handoffs {
	int64_t count, waited_ns;
};

/* Handoffs to a thread that did real work with them. */
struct feeding {
	int64_t count, first_ts, last_ts;
	uint32_t last_utid;
	uint32_t turns; /* times that it fed another thread than the last */
};

/* A thread's waits that a device or the network ended, with no timeout before them. */
struct prompt_waits {
	int64_t count, total_ns;
};

/* A thread's sleeps that a timer ended: see carriers.h. */
struct naps {
	int64_t last_ns; /* if it was a long one */
	uint32_t short_count, long_count;
	uint32_t longest_count; /* of the long ones, those as long as the monitor's longest */
	uint8_t first, in_row;	/* of the short ones */
	bool began_so, has_doubled;
};

/* Threads with the same program and name, numbers aside, are namesakes. */
enum name_match {
	OTHER_NAME,
	SAME_NAME,
	NAME_MATCHES
};

/* How a child came to start when it did. */
enum launch {
	LAUNCH_PLAIN,  /* its parent has no job slots */
	LAUNCH_INPUTS, /* a slot was free, so it waited for the jobs before it */
	LAUNCH_SLOT,   /* it waited for a slot */
};

struct thread_facts {
	/* The passes read these at most steps, so they share two lines of the CPU's caches. */
	ARRAY(uint8_t) marks; /* two bits for each wait */
	ARRAY(struct collision) collisions;
	uint32_t role; /* like threads share it; 0 beyond the focus */
	uint32_t team; /* its role; for a main thread that works as they do, that of its workers */
	uint32_t stopper; /* itself if it pauses its process; or the one in whose pauses it works */
	bool is_carrier;  /* of goroutines */
	bool is_monitor;  /* of Go's runtime; it counts among the carriers */
	bool is_main, is_kernel;
	bool has_own_name; /* it is not a main thread, and is not named after its process */
	bool has_driver;   /* its job is a compiler's */
	bool is_vm_thread; /* the one that brings a JVM to its safepoints */
	bool is_reaper;	   /* an idle thread of a runner, such as one that waits for a job to end */
	bool keeps_house;  /* for its runtime: it compiles or collects, and serves no request */
	bool is_lock_helper; /* it only waits for a lock, on its creator's behalf */
	bool is_attendant;   /* it has a busy pool's name, and only waits for its results */
	bool wakes_focus;
	bool has_failed;    /* its process exited with another status than 0 */
	bool was_signalled; /* a signal ended its process */
	uint32_t name_id;   /* namesakes share it */
	uint32_t parent_upid, creator;
	uint32_t family; /* the upid of its process, or of the like one that forked it, as a server
			    does */

	uint32_t parent_family;
	uint32_t job_upid;   /* the first process of its job, as in jobs.h */
	uint32_t tid_offset; /* from its pid */
	int64_t start_ts, end_ts, last_active_ts, last_sleep_ts;
	uint32_t end_order; /* among deaths, for those at one timestamp */
	struct change last; /* its stretch at the end of wall time, or its death */

	/* The rest is kept for the focus's threads alone. */
	int64_t running_ns, blocked_ns, wakes;
	int64_t creator_wakes;	  /* times that it woke its creator */
	int64_t requests;	  /* times that the network or another thread woke it */
	int64_t outside_requests; /* those of them from beyond the focus, but for the kernel's */
	int64_t rounds;		  /* times that it met its namesakes, as the waker or the woken */
	int64_t vain_wakes;	  /* waits for a namesake that followed next to no work */
	int64_t barrier_waits;	  /* waits that were marked WAIT_BARRIER */
	int64_t first_round_ns;	  /* its work before it first met a namesake */
	int64_t setup_ns;	 /* a main thread's busy time until it kept waking unlike threads */
	int64_t longest_work_ns; /* between two waits */
	int64_t usual_work_ns;	 /* the mean of such pieces, each weighted by its length */
	int64_t quiet_ns;	 /* its longest work without waking a thread */
	struct handoffs waited[NAME_MATCHES],
		ended[NAME_MATCHES]; /* its own waits, and those of others */
	struct handoffs waited_in_process,
		ended_in_process; /* with threads of other names there, while any was busy */
	struct feeding feeding[NAME_MATCHES];
	uint32_t last_waker, barrier_peer;
	uint32_t usual_waker; /* one that woke it at least twice running */
	uint32_t last_handed; /* the namesake whose wait it last ended, outside barriers */
	int64_t last_woken_ts, resumed_ts; /* the second is when it then got a CPU */
	int64_t creator_timer_ts; /* when its creator last began a timer's sleep before its start */
	int64_t awaited_ts;	  /* when the last wait of its creator that it ended began, or 0 */
	int64_t done_ts;	  /* when its creator could know that it had ended */
	bool creator_slept;	  /* its creator was asleep then */
	bool was_handed_out;   /* just before its creator started it, a thread of that one's process
				  woke it */
	uint32_t first_client; /* who ended the wait at ready_ts */
	int64_t ready_ts; /* when it had started up, and first waited for long or for a client; or 0
			   */
	ARRAY(struct long_wait) long_waits;
	struct prompt_waits prompt_waits;
	struct naps naps;
	int64_t longest_wait_ts, longest_wait_ns;
	uint32_t longest_waker;
	bool is_longest_wait_timed;
	bool has_timed_lock; /* see timed_lock.h */
	int64_t period_ns;   /* if its timer keeps to one; or 0 */
	int64_t stopped_ts;  /* if it only ticked until a wake-up at that time; or 0 */

	/* exits.c */
	bool was_killed; /* it did not end of its own accord, so nothing waited for its work */
	bool was_told_to_stop; /* stop_flags.c: it is only taken to be so */
	bool has_turns;
	bool is_bystander; /* sequel.c: the end of a window does not wait for it */
	uint32_t ender;	   /* the thread that ended its process, if that died before it */

	/* boots.c */
	int64_t booted_ts; /* when its process's JVM had started up, or 0 */

	/* own_work.c */
	bool has_own_work;

	/* trades.c */
	uint32_t trade; /* in a service, namesakes share it if their stacks are alike */
	const char
		*entry; /* the function that it began in, if a namesake began in another; or NULL */

	/* roles.c */
	int64_t handoffs; /* wake-ups among the threads of its role */
	int64_t feed_start_ts, feed_end_ts;
	uint32_t likely_creator; /* of a short-lived thread whose birth was not recorded, or 0 */
	bool is_stage; /* it fed or drained unlike threads, from feed_start_ts to feed_end_ts */
	bool is_inner_stage;
	bool is_minor;	  /* it is nearly always idle, beside a busy namesake of its process */
	bool is_shut_out; /* of an unfair lock, until the namesake that held it had finished */
	bool forks_like;  /* a process that forked its like */
	bool only_leads;  /* and left the work to them */

	/* slots.c, inputs.c and storms.c */
	uint32_t first_child, next_sibling; /* in the order of their births */
	uint8_t launch;			    /* enum launch */
	uint32_t slots;			    /* how many its creator had, unless LAUNCH_PLAIN */
	uint32_t slot_holder;  /* itself or its nearest ancestor whose creator had a limit on slots,
				  or 0 */
	uint32_t storm_parent; /* whose very many brief children it is one of, or descends from; or
				  0 */
	int64_t usual_ns;      /* of LAUNCH_SLOT: the mean life of the jobs under its limit */
	ARRAY(uint32_t) inputs; /* earlier jobs whose output it names */

	/* jobservers.c and executors.c */
	uint32_t jobserver; /* the make or first worker whose slots it shares, which has itself; or
			       0 */
	uint32_t jobserver_slots; /* of that one */

	/* process_pools.c */
	uint32_t narrow_pool; /* the pool_owner whose want of slots keeps its company small, or 0 */
	uint32_t next_ready_job; /* the pool's next, if that only waited for a slot; or 0 */
	uint32_t pool_owner; /* of a thread that starts such jobs: the first of its process that did
			      */
	bool is_pool_job;

	/* spins.c */
	uint32_t code_peer;	 /* of a main thread: a worker whose functions it runs too */
	int64_t spin_ns;	 /* of running_ns, between its spin edges */
	int64_t sampled_spin_ns; /* what its samples say, with the spins too short to have edges */

	/* script_polls.c */
	bool is_in_poll;  /* a sleep or a try, which takes no job slot */
	bool only_prints; /* such as date, for a loop's message: it tries nothing */
	bool is_sleeper;  /* a process that did nothing but sleep once */
	bool sets_pace;	  /* it is in a loop with such sleeps, whose last is followed by no try */
	bool may_be_polled_for; /* it or what it started, by its creator */
	bool held_polled_lock;

	/* lock_helpers.c */
	uint32_t lock_giver; /* of such a helper: the process that let the lock go */

	/* sharing.c */
	uint32_t first_sharer; /* of the threads that took their work from one queue, or 0 */
};

/* At `ts`, a path that is going back along `utid` goes on along `other`. */
struct path_turn {
	int64_t ts;
	uint32_t utid, other;
};

enum spin_edge_kind {
	SPIN_BEGINS,
	SPIN_RELEASED, /* up to here it waited for `other`; for what after that is not known */
	SPIN_ENDS,
};

struct spin_edge {
	int64_t ts;
	uint32_t utid, other, order;
	uint8_t kind;
	bool is_for_lock;
};

/* `utid` had stopped the other threads of its process. */
struct pause {
	int64_t start_ts, end_ts;
	uint32_t utid, upid;
	uint32_t stopped; /* how many had been at work */
};

enum subject {
	SUBJECT_JOB,	 /* it ends, and its wall time is what matters */
	SUBJECT_SERVICE, /* it waits for work */
	SUBJECT_MACHINE, /* every process is a service of its own */
};

struct survey {
	const struct focus *focus;
	struct thread_facts *threads; /* by utid */
	uint32_t name_count, role_count;
	ARRAY(struct path_turn) turns; /* by thread, and then by time */
	enum subject subject;
	bool may_be_job;    /* known before the walk */
	uint32_t cpus;	    /* usable ones; at least 1 */
	bool tells_timers;  /* without their events, an interrupt with no name may be a timer's */
	bool tells_parents; /* without them, a waker beyond the focus may be its own child */
	bool wants_slots; /* set beforehand: if no parent has job slots, a loop is taken to have one
			   */
	bool assumes_slots; /* and one was */
	int64_t steps;
	int64_t outsider_ns; /* the waits of the focus that threads beyond it ended */
	int64_t guessed_ns;  /* the waits of the focus whose wakers are guessed */
	uint32_t last_utid;  /* where the critical path ends, or 0 */
	int64_t first_ts,
		last_ts; /* the wall time; for selected or attached jobs, their own part of it */
	bool *is_final;	 /* by utid: a thread of a process whose end is the job's end */

	ARRAY(struct pause) pauses; /* by process, and then by time */
	struct samples *samples;
	bool *spinning_samples;		    /* by samples_index() */
	ARRAY(struct spin_edge) spin_edges; /* by time */
	bool *shared_functions; /* by function_id, if there are edges: several threads run it */

	struct survey_walk *walk; /* private to survey.c */
};

/* The three steps of a survey that shares its walk. `survey` is zeroed, and borrows the focus. */
int survey_begin(struct survey *survey, struct store *store, const struct focus *focus,
		 struct error *err);
void survey_take_steps(void *state, const struct step *steps, size_t count);
int survey_finish(struct survey *survey, struct store *store, struct error *err);
/* All three, with a walk of its own. */
int survey_run(struct survey *survey, struct store *store, const struct focus *focus,
	       struct error *err);
void survey_cleanup(struct survey *survey);

/* Charges and cures are kept for at most this many equal stretches of the wall time. */
#define BLAME_BUCKETS 200

static inline struct buckets survey_buckets(const struct survey *survey)
{
	return buckets_even(survey->focus->wall_start_ts, survey->focus->wall_end_ts,
			    BLAME_BUCKETS);
}

static inline bool survey_sample_spins(const struct survey *survey, const struct sample *sample)
{
	return survey->spinning_samples[samples_index(survey->samples, sample)];
}

/* A thread's life within the wall time; at least 1. */
static inline int64_t survey_life_ns(const struct survey *survey, const struct thread_facts *thread)
{
	return MAX(focus_wall_overlap(survey->focus, thread->start_ts, thread->end_ts), 1);
}

/* Whether it did most of its work in one piece, in which it woke nobody. */
static inline bool thread_works_in_one_piece(const struct thread_facts *thread)
{
	return 2 * thread->quiet_ns > thread->running_ns;
}

/* For how much of that time the thread's process was paused; 0 for those that pause it. */
int64_t survey_paused_ns(const struct survey *survey, uint32_t utid, int64_t from_ts,
			 int64_t to_ts);
/* Whether `waker` belongs to a child of `utid`, and tells it at `ts` that the child has ended. */
bool survey_tells_of_end(const struct survey *survey, uint32_t utid, uint32_t waker, int64_t ts);
/* Whether `waker` shares the slots of `utid`, or is a part of a job that has one of them. */
bool survey_has_slot_of(const struct survey *survey, uint32_t waker, uint32_t utid);
/* How many of those threads, by utid, seem to take their work from one queue; or 0. */
uint32_t survey_count_sharers(const struct survey *survey, const bool *members);
/* The thread's last turn at or before `ts`, or NULL. */
const struct path_turn *survey_find_turn(const struct survey *survey, uint32_t utid, int64_t ts);
/* The thread's timed wait that was ended at `ts`, or NULL. */
const struct long_wait *survey_find_long_wait(const struct survey *survey, uint32_t utid,
					      int64_t ts);

/* The thread's run of timeouts that is under way at `ts`, or NULL. */
const struct long_wait *survey_find_timeouts(const struct survey *survey, uint32_t utid,
					     int64_t ts);

bool survey_begins_collision(const struct thread_facts *thread, int64_t ts);
const struct collision *survey_search_collision(const struct thread_facts *thread, int64_t ts);

/* The thread's collision that ended at `ts`, or NULL. */
static inline const struct collision *survey_find_collision(const struct survey *survey,
							    uint32_t utid, int64_t ts)
{
	const struct thread_facts *thread = &survey->threads[utid];

	return unlikely(thread->collisions.count) ? survey_search_collision(thread, ts) : NULL;
}

/* What a later pass reads at most steps. */
static inline void survey_prefetch(const struct survey *survey, uint32_t utid)
{
	prefetch_bytes(&survey->threads[utid], offsetof(struct thread_facts, job_upid));
}

/* A later pass's place among one thread's waits. It starts zeroed. */
struct wait_cursor {
	uint32_t waits, long_waits;
};

/* What a blocked stretch was really for. */
struct wait {
	uint32_t other; /* the thread that it waited for, or 0 */
	uint8_t marks, source;
	const struct long_wait *whole; /* if this is a timer sleep within one */
};

/* Call it once for each blocked stretch of a thread of the focus, in order. */
static inline struct wait survey_next_wait(const struct survey *survey, struct wait_cursor *cursor,
					   const struct change *stretch)
{
	const struct thread_facts *thread = &survey->threads[stretch->utid];
	uint32_t number = cursor->waits++;
	struct wait wait = { .other = stretch->other, .source = stretch->source };

	if (unlikely(wait.source == WAKE_IRQ) && !survey->tells_timers && !stretch->context)
		wait.source = WAKE_UNKNOWN;
	if (number / 4 < thread->marks.count)
		wait.marks = thread->marks.items[number / 4] >> number % 4 * 2 & 3;
	if (stretch->source != WAKE_TIMER)
		return wait;
	for (; cursor->long_waits < thread->long_waits.count; cursor->long_waits++) {
		const struct long_wait *whole = &thread->long_waits.items[cursor->long_waits];

		if (stretch->ts < whole->start_ts)
			break;
		if (stretch->ts < whole->end_ts + whole->is_poll)
			return (struct wait){ whole->other, whole->marks, whole->source, whole };
	}
	return wait;
}

/* The thread with which its job began. */
static inline uint32_t survey_first_of_job(const struct survey *survey, uint32_t utid)
{
	const struct thread_facts *threads = survey->threads;

	while (threads[utid].creator &&
	       threads[threads[utid].creator].job_upid == threads[utid].job_upid)
		utid = threads[utid].creator;
	return utid;
}

/* Within MAX_DESCENT generations. */
static inline bool thread_descends_from(const struct thread_facts *threads, uint32_t utid,
					uint32_t ancestor)
{
	uint32_t at = threads[utid].creator;

	for (unsigned depth = 1; at > ancestor && depth < MAX_DESCENT; depth++)
		at = threads[at].creator;
	return at == ancestor;
}

/*
 * Whether a like thread ended the wait by handing a lock over, or by ending while this one polled.
 * A shell that waits for a subshell's output or its end takes no turns with it.
 */
static inline bool survey_is_lock_wait(const struct survey *survey, uint32_t utid, struct wait wait)
{
	const struct thread_facts *other = &survey->threads[wait.other];

	if (unlikely(survey->threads[utid].is_lock_helper))
		return wait.source == WAKE_TASK && wait.other != survey->threads[utid].creator;
	return !wait.marks && wait.source == WAKE_TASK && wait.other != utid &&
	       other->role == survey->threads[utid].role && !other->jobserver &&
	       !other->is_carrier && !survey->threads[utid].is_attendant &&
	       (other->handoffs >= REPEATED_WAKES ||
		(wait.whole && wait.whole->is_poll &&
		 (wait.whole->is_tried_again || wait.whole->is_for_holder ||
		  wait.whole->end_ts == other->end_ts))) &&
	       !(other->is_main &&
		 (other->creator == utid ? other->creator_wakes : other->wakes) < REPEATED_WAKES &&
		 thread_descends_from(survey->threads, wait.other, utid));
}
