/* Parses the steps that say where a task is in its code. Each borrows its text. */
#pragma once

#include "tests/support/script.h"

/* These two yield the index of what they add. */
size_t script_add_stack(struct script *script, const char *text);
size_t script_add_wait(struct script *script, const char *text);
enum work_kind script_find_spinning(const char *word);
