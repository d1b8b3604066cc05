/* The one-screen summary: conclusions first, then the chart, the programs, and what to type next.
 */
#pragma once

#include "analyzer/report/report.h"

int report_summary(struct report *report, struct error *err);
