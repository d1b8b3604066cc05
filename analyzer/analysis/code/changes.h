/* Which functions' own times differ between two sets of runs by more than chance explains. */
#pragma once

#include "analyzer/store/store.h"
#include "common/base/interner.h"

/* Sums over one side's runs, of running or of blocked time. */
struct function_sums {
	double ns, squares, critical_ns;
	double sampling_variance;
};

enum function_time {
	TIME_RUNNING,
	TIME_BLOCKED,
	TIME_AS_FRAME, /* running, with the runtime's functions that it calls */
	FUNCTION_TIMES
};

struct function_times {
	struct function_sums sums[FUNCTION_TIMES][2]; /* the second index is the side */
};

/* A zeroed one is empty. The sides are numbered as in enum side. */
struct function_changes {
	struct interner names;
	ARRAY(struct function_times) functions; /* by the name's number - 1 */
	int64_t runs[2];
	bool lacks_stacks, lacks_path; /* in some run */
};

struct function_change {
	const char *name;
	double old_ns, new_ns, noise_ns; /* means for a run; the change exceeds the noise */
	double critical_change_ns;	 /* of running and blocked time; NaN if a run has no path */
};

typedef ARRAY(struct function_change) function_change_list;

int function_changes_add(struct function_changes *changes, int side, struct store *store,
			 int64_t recording_id, struct error *err);
/* Appends the changes, the largest first; none unless every run has stacks. They borrow the names.
 */
void function_changes_list(const struct function_changes *changes, enum function_time time,
			   function_change_list *out);
void function_changes_cleanup(struct function_changes *changes);
