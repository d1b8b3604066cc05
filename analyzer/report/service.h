/* What the summary and `why` print of a service: its pools and its stalls. */
#pragma once

#include "analyzer/report/report.h"

struct service_tables {
	struct table *pools, *stalls;
};

/* Adds them to the report. A job's have no rows. */
int service_query(struct report *report, struct service_tables *tables, struct error *err);
void service_print(const struct report *report, const struct service_tables *tables);
