/* The report of stolen time, and the advice that other reports take from it. */
#pragma once

#include "analyzer/report/report.h"

int report_stolen(struct report *report, struct error *err);
/* For a text form: if a free counter is high, names the profile that would explain it. */
void stolen_print_hints(const struct report *report);
