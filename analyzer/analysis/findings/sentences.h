/* Puts a finding into words. */
#pragma once

#include "analyzer/analysis/findings/places.h"

struct sentences {
	char *job; /* the culprit's, if that is a compiler's; or NULL */
	char *text, *suggestion;
	struct place place;
	char *cgroup;	/* the path of the one whose quota it is, or NULL */
	char *evidence; /* a command, with FILE for the recording */
};

/* `out` is zeroed. */
int sentences_write(const struct diagnosis *diagnosis, const struct finding *finding,
		    struct store *store, struct sentences *out, struct error *err);
void sentences_cleanup(struct sentences *sentences);
