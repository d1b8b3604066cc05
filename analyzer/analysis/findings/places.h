/* Where in the code a finding is: the function, the line and the object with most of its weight. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

struct place {
	const struct frame *frame;	  /* the user's; NULL if none stands out */
	double share;			  /* that function's */
	const struct frame *leaf;	  /* the innermost frame under it, in the heaviest sample */
	const struct wait_object *object; /* of a wait, if one stands out and has a name; or NULL */
	const char *call;		  /* the system call that waited for it, or NULL */
};

struct places {
	struct place work; /* where the path ran: for a lock, its holder */
	struct place wait; /* where threads blocked, or spun */
};

/* All is borrowed from the survey's samples. */
struct places places_find(const struct diagnosis *diagnosis, const struct finding *finding);
/* The one that a user would go to first. */
const struct place *places_main(const struct places *places, enum kind kind);
