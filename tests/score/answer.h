/* What percept says of a case. It is run as a user would run it, so any release can be scored. */
#pragma once

#include "tests/score/trial.h"

struct finding {
	char kind[32];
	int64_t cost_ns;
	int32_t tid; /* 0 for none */
	char text[1024];
};

/* By rank. */
typedef ARRAY(struct finding) finding_list;

/* Exits if `percept`, a path, cannot be run or fails. */
void answer_get(const char *percept, const struct trial *trial, finding_list *out);
/* Writes KIND-SEED.script and .jsonl into a folder, and likewise KIND-SEED-cureN for a job. */
void answer_save_case(const char *folder, const struct trial *trial);
