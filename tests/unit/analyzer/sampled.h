/* Stories with user stacks: by hand, and from the simulator with its own account of each function.
 */
#pragma once

#include "analyzer/store/query.h"
#include "tests/unit/analyzer/model/lines.h"
#include "tests/unit/analyzer/stories.h"

/* `frames` is the inside of a JSON array. */
#define RUNNING_IN(ts, tid, frames) LINE(ts, "sample", ",'tid':" #tid ",'frames':[" frames "]")
#define BLOCKED_IN(ts, tid, frames, fields) \
	LINE(ts, "sample", ",'tid':" #tid ",'blocked':true,'frames':[" frames "]" fields)

struct sampled {
	struct store *store;
	simulated_functions truth;
};

/* `request` may be NULL. */
struct sampled sampled_load(const char *script, const struct focus_request *request);
void sampled_cleanup(struct sampled *sampled);

/* Declares `name`, which is released at the end of the scope. */
#define SAMPLED(name, script) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	AUTO(sampled) struct sampled name = sampled_load(script, NULL)

const struct simulated_function *sampled_truth(struct sampled *sampled, const char *function);
/* A column of function_summary; 0 if the function has no row. */
int64_t sampled_ns(const struct sampled *sampled, const char *function, const char *column);

/* Holds a time that rests on samples to three standard deviations of their count. */
#define ASSERT_SAMPLED(actual_ns, true_ns) \
	assert_sampled(actual_ns, true_ns, #actual_ns, __FILE__, __LINE__)
void assert_sampled(int64_t actual_ns, int64_t true_ns, const char *what, const char *file,
		    int line);
