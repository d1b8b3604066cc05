/* Records one command to its end, and then prints the summary. */
#pragma once

#include "cli/args.h"

/* Yields the exit status of `percept run`, or a misuse. */
int supervise_command(const struct args *args, const char *path, struct error *err);
