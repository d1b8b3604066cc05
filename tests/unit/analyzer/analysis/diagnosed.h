/* A script of the simulator, with its diagnosis. Its tasks have utids from 1, in order of birth. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"
#include "tests/unit/analyzer/stories.h"

struct diagnosed {
	struct store *store;
	struct diagnosis diagnosis;
	const struct thread_facts *threads;
};

static inline void diagnosed_cleanup(struct diagnosed *run)
{
	diagnosis_cleanup(&run->diagnosis);
	store_free(run->store);
}

/* `run` is zeroed. */
static inline void diagnose(struct diagnosed *run, const char *script)
{
	struct error err;

	run->store = simulated_load(script);
	ASSERT_INT(diagnosis_run(&run->diagnosis, run->store, focus_of(run->store), &err), 0);
	run->threads = run->diagnosis.survey.threads;
}

#define DIAGNOSE(run, script)                                                                  \
	AUTO(diagnosed) struct diagnosed run = { 0 }; /* NOLINT(bugprone-macro-parentheses) */ \
	diagnose(&(run), script)
