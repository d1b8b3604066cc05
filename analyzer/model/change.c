#include "analyzer/model/change.h"

#include "analyzer/ingest/event.h"
#include "common/base/compiler.h"

const char *state_name(unsigned state)
{
	static const char *const names[] = { NULL, "Running", "R", "R+", "S",	   "D",
					     "I",  "T",	      "t", "P",	 "unknown" };

	return state < LENGTH_OF(names) ? names[state] : NULL;
}

const char *wake_source_name(unsigned source)
{
	static const char *const names[] = { "unknown", "task", "timer", "disk", "network", "irq" };

	return names[source < LENGTH_OF(names) ? source : WAKE_UNKNOWN];
}

const char *left_name(unsigned left)
{
	static const char *const names[] = {
		NULL, "R", "R+", "S", "D", "I", "T", "t", "P", "Z", "X"
	};

	return left <= TASK_DEAD ? names[left] : NULL;
}
