/* A command line, parsed against a command's options. Every string points into argv. */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"

#define ARGS_MAX_LISTS 7

/* Options come in lists that end with an empty entry, so that commands can share them. */
struct option_spec {
	const char *name; /* without "--" */
	char letter;	  /* its short form, or 0 */
	/* NULL for a flag. "FILE" completes as a path; "a|b|c" completes as those words. */
	const char *value;
	const char *help;
};

extern const struct option_spec args_help_option;

/* Whether a command line to run may follow. */
enum args_tail {
	TAIL_NONE,
	TAIL_AFTER_DASHES,  /* only after "--" */
	TAIL_FIRST_OPERAND, /* after "--", or from the first word that is no option */
};

struct given_option {
	const char *name;
	const char *value; /* NULL for a flag */
};

struct args {
	ARRAY(struct given_option) options; /* in the order given */
	ARRAY(const char *) operands;
	char **tail; /* ended by NULL; NULL if there is none */
};

/* `argv` starts at the command's name. -h and --help are always known, as "help". */
int args_parse(struct args *args, char **argv, const struct option_spec *const *lists,
	       enum args_tail tail, struct error *err);
void args_cleanup(struct args *args);

bool args_has(const struct args *args, const char *name);
/* The last value given, or NULL. */
const char *args_value(const struct args *args, const char *name);
const char *args_operand(const struct args *args, size_t index, const char *fallback);

/* These leave *out as it is when the option was not given. */
int args_duration(const struct args *args, const char *name, int64_t *out, struct error *err);
int args_size(const struct args *args, const char *name, int64_t *out, struct error *err);
int args_count(const struct args *args, const char *name, int64_t *out, struct error *err);
