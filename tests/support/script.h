/* The simulator's scripts, parsed; simulator.h has the language. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/array.h"

enum verb {
	VERB_WORK,
	VERB_SLEEP,
	VERB_DISK,
	VERB_NET,
	VERB_PIN,
	VERB_EXIT,
	VERB_MARK,
	VERB_SPAWN,
	VERB_THREAD,
	VERB_JOIN,
	VERB_LOCK,
	VERB_UNLOCK,
	VERB_SEND,
	VERB_RECEIVE,
	VERB_REPEAT,
	VERB_END,
	VERB_ENTER,
	VERB_LEAVE,
};

struct action {
	enum verb verb;
	const char *word;
	int64_t number;
};

struct role {
	const char *command;
	bool is_outside;
	ARRAY(struct action) actions; /* the last is an exit */
};

struct script {
	char *text;
	int cpus;
	ARRAY(struct role) roles;
};

struct script script_parse(const char *text);
void script_cleanup(struct script *script);
const struct role *script_find(const struct script *script, const char *name);
