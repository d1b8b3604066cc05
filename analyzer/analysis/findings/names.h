/* How a finding names a thread. The names are those of the tables, so redaction hides them too. */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "analyzer/store/query.h"

struct name {
	char *label;  /* its job's, if it is not a named thread: gcc big.c */
	char *title;  /* for a sentence: "gcc big.c" (in cc1), and its id where others have that
			 label */
	char *role;   /* for it and its like: cc1, or worker for worker-3 */
	int64_t tid;  /* 0 if it is not known */
	bool is_main; /* it stands for its process */
};

/* `name` is zeroed. A thread that is not known gets the name "unknown". */
int name_read(struct name *name, const struct survey *survey, struct store *store, uint32_t utid,
	      struct error *err);
void name_cleanup(struct name *name);
