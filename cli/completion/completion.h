/* Completion scripts. What may follow an option or a command is read from its help. */
#pragma once

#include "cli/command.h"
#include "common/base/buffer.h"

struct candidates {
	struct buffer words; /* split by spaces */
	bool files;
};

void candidates_cleanup(struct candidates *candidates);
struct candidates candidates_for_value(const struct option_spec *option);
/* The words are for the first operand alone. */
struct candidates candidates_for_operands(const struct command *command);

/* Prints `text` with a backslash before each of the characters in `special`. */
void completion_print_escaped(const char *text, const char *special);

void completion_print_bash(void);
void completion_print_zsh(void);
void completion_print_fish(void);
