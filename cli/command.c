#include "cli/command.h"

#include <string.h>

#define ENTRY(name) extern const struct command name;
#include "registry/command.inc"
#undef ENTRY

const struct command *const commands[] = {
#define ENTRY(name) &(name),
#include "registry/command.inc" /* NOLINT(readability-duplicate-include) */
#undef ENTRY
	NULL,
};

const struct command *command_find(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}
