/* What a recording lacks, as sentences for the table warning. */
#pragma once

#include "analyzer/model/model.h"

typedef ARRAY(char *) sentence_list;

/* How many events the kernel dropped: `stated` if above 0, else the gaps' sum or EVENT_UNKNOWN. */
int64_t warnings_lost_events(const struct model *model, int64_t stated);
/* Appends sentences that the caller frees. `is_ours`: percept made the recording. */
void warnings_list(const struct model *model, int64_t lost_events, bool is_ours,
		   sentence_list *out);
