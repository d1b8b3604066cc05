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

enum doctor_reach {
	DOCTOR_NOTHING,
	DOCTOR_OWN_COMMANDS, /* tracefs is closed, but perf events are not */
	DOCTOR_MACHINE,
};

/* Reports each check, whose strings last until `report` returns. Yields what can be recorded. */
enum doctor_reach doctor_examine(void (*report)(void *context, const struct doctor_check *check),
				 void *context);
