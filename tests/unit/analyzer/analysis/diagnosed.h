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

/* `run` is zeroed. `request` may be NULL. */
static inline void diagnose(struct diagnosed *run, const char *script,
			    const struct focus_request *request)
{
	AUTO(mem) char *story = simulated_story(script);
	struct error err;

	run->store = story_load(story, request);
	ASSERT_INT(diagnosis_run(&run->diagnosis, run->store, focus_of(run->store), &err), 0);
	run->threads = run->diagnosis.survey.threads;
}

#define DIAGNOSE_FOCUS(run, script, request)                                                   \
	AUTO(diagnosed) struct diagnosed run = { 0 }; /* NOLINT(bugprone-macro-parentheses) */ \
	diagnose(&(run), script, request)
#define DIAGNOSE(run, script) DIAGNOSE_FOCUS(run, script, NULL)

/* The costliest finding of that kind. If there is none, the test ends as a failure. */
static inline struct finding *finding_of(const struct diagnosed *run, enum kind kind)
{
	ARRAY_EACH(finding, run->diagnosis.findings)
		if (finding->kind == kind)
			return finding;
	CU_FAIL_FATAL("there is no finding of that kind");
	abort();
}
