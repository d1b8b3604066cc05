/*
 * Writes a simulated program as a script (tests/support/script.h): a main thread that goes through
 * phases, and the roles that those start. Times are in microseconds.
 *
 * A generator declares each cause that its program could have, planted or not, and writes the cured
 * form of those that it is told to. It is run again for each cure, so it must draw the same random
 * numbers whatever is cured.
 */
#pragma once

#include "common/base/buffer.h"

#define MAX_CAUSES 24

/* Roles have numbers below 63, and the label "r" and the number. */
#define MAIN_ROLE 0
#define ROLE(number) (1ULL << (number))
#define ANY_QUEUED_THREAD ROLE(63)

struct cause {
	const char *kind;      /* as in finding.kind */
	uint64_t culprits;     /* a set of ROLE()s */
	const char *interrupt; /* that the finding must name, or NULL */
	bool is_planted;
	int64_t gain_ns; /* what curing only this cause gains; 0 in a service */
};

struct name {
	char text[48];
};

struct program {
	uint64_t random;
	uint32_t cured; /* a bit for each cause */
	int cpus;
	int usable;  /* those within the scope's affinity */
	int width;   /* those that the phases may fill */
	int span_us; /* roughly how long it is to run */
	bool is_service;
	bool has_lasting_threads; /* which only exit_group will end */
	struct name name, arguments;
	const char *join; /* the steps with which the main thread waits for its children */

	struct cause causes[MAX_CAUSES];
	int cause_count, role_count;
	struct buffer settings, wrapper, steps, roles, names;
};

void program_init(struct program *program, uint64_t seed, int cpus, uint32_t cured);
void program_cleanup(struct program *program);
/* The caller frees it. */
char *program_script(const struct program *program);

/* A random number from `low` to `high`, both included. */
int program_draw(struct program *program, int low, int high);
bool program_chance(struct program *program, int percent);
/* A random part of `whole`, from `low` to `high` percent of it. */
int program_part(struct program *program, int whole, int low, int high);
/* Likewise of the program's span. */
int program_time(struct program *program, int low, int high);
/* How many rounds a loop of that many tasks should have, for a recording of a modest size. */
int program_rounds(struct program *program, int tasks, int least);
/* A jitter in percent that leaves tasks within about 2% of each other after that many rounds. */
int program_even_jitter(struct program *program, int rounds);
/* Shortens the span for a program whose tasks take turns on `cpus`, at an event for each slice. */
void program_expect_contention(struct program *program, int cpus);

/* One of the words in `usual`, or an invented one. No name is given twice. */
struct name program_name(struct program *program, const char *usual);
/* For a pool's threads: numbered, all alike, or left as the program's. */
struct name program_pool_name(struct program *program);

/* Declares a cause, and says whether it is to be cured. The same kind and culprits are one cause.
 */
bool program_is_cured(struct program *program, struct cause cause);
#define CURED(program, cause_kind, roles, planted)                      \
	program_is_cured(program, (struct cause){ .kind = (cause_kind), \
						  .culprits = (roles),  \
						  .is_planted = (planted) })

int program_new_role(struct program *program);
/* Appends a setting; steps of the main thread; a role's command line, colon and steps. */
PRINTF_LIKE(2) void program_set(struct program *program, const char *format, ...);
PRINTF_LIKE(2) void program_step(struct program *program, const char *format, ...);
PRINTF_LIKE(3) void program_role(struct program *program, int role, const char *format, ...);
PRINTF_LIKE(3) void program_outsider(struct program *program, int role, const char *format, ...);
/* Has the main thread start `count` of a role, with the step `verb`. */
void program_start(struct program *program, const char *verb, int role, int count);
void program_join(struct program *program);
