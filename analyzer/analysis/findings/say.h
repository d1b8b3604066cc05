/* The writers of each kind's sentences, and what sentences.c gathers for them. */
#pragma once

#include <fnmatch.h>

#include "analyzer/analysis/findings/names.h"
#include "analyzer/analysis/findings/sentences.h"
#include "analyzer/derive/quota.h"

/* One that has less than this part of a finding's time is not worth naming. */
#define MANY_PARTS 10

/* What the sentences are made from. */
struct facts {
	const struct diagnosis *diagnosis;
	const struct finding *finding;
	const struct thread_facts *thread; /* the one that was held up, or that ran */
	struct name subject, culprit, parent, longest_job;
	struct places places;
	char *who;	    /* the subject; in a service, its pool */
	char *time;	    /* "2.81s (27% of wall time)" */
	char *device;	    /* the interrupt's name, or NULL */
	char *shares;	    /* of starved time: "\"a\" had 40% of that, and \"b\" 30%" */
	struct name waiter; /* the thread that a stall held up; or one that a pause set to work */
	struct name child;  /* that a stall waited for; or that waited for a lock on its parent's
			       behalf */
	struct named_quota quota;
	double used;
	unsigned cpus, peers;
	bool is_job, is_shared;
};

static inline const char *plural(const struct name *name)
{
	return name->is_main ? "processes" : "threads";
}

/* Its interpreter runs one thread at a time. */
static inline bool has_global_lock(const struct facts *facts)
{
	return fnmatch("*@(python|ruby|pytest)*", facts->subject.label, FNM_EXTMATCH) == 0;
}

static inline void say(struct sentences *out, const char *verb, const char *suggestion, char *text)
{
	out->text = text;
	out->suggestion = mem_string(suggestion);
	out->evidence = mem_printf("percept %s", verb);
}

/* say_serial.c */
void say_serial(const struct facts *facts, struct sentences *out);

/* say_pool.c */
void say_pool(const struct facts *facts, struct sentences *out);

/* say_running.c */
void say_straggler(const struct facts *facts, struct sentences *out);
void say_pipeline(const struct facts *facts, struct sentences *out);
void say_job_limit(const struct facts *facts, struct sentences *out);
void say_fork_storm(const struct facts *facts, struct sentences *out);

/* say_lock.c */
void say_lock(const struct facts *facts, struct sentences *out);

/* say_waiting.c */
void say_wait(const struct facts *facts, struct sentences *out);
void say_queue(const struct facts *facts, struct sentences *out);
void say_spinning(const struct facts *facts, struct sentences *out);

/* say_service.c */
/* Begins the advice with the doubt that a busy thread serves at all. */
void allow_for_background(struct sentences *out);
void say_saturated(const struct facts *facts, struct sentences *out);
void say_goroutines(const struct facts *facts, struct sentences *out);
void say_stall(const struct facts *facts, struct sentences *out);
void say_pause(const struct facts *facts, struct sentences *out);
