/* Where in the code a finding is: the function, the line and the object with most of its weight. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

struct places {
	struct place work; /* where the path ran: for a lock, its holder */
	struct place wait; /* where threads blocked, or spun */
	uint32_t waiters;  /* how many did so there; 0 if no such place stands out */
};

/* All is borrowed from the survey's samples. */
struct places places_find(const struct diagnosis *diagnosis, const struct finding *finding);
/* The one that a user would go to first. */
const struct place *places_main(const struct places *places, enum kind kind);
