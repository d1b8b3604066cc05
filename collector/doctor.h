/* Tries each thing that a recording needs, as this user on this kernel. */
#pragma once

#include <stdbool.h>

struct doctor_check {
	const char *name;
	bool works;
	bool is_needed; /* without it nothing can be recorded */
	const char *detail;
	const char *fix; /* if it does not work */
};

/*
 * Reports each check, whose strings last until `report` returns. False if nothing can be recorded.
 */
bool doctor_examine(void (*report)(void *context, const struct doctor_check *check), void *context);
