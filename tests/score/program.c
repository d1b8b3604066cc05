#include "tests/score/program.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "common/base/mem.h"
#include "tests/support/random.h"

/* These two keep a recording to some tens of thousands of events. */
#define TASK_ROUNDS 2400
#define CONTENDED_CPU_US 40000000

void program_init(struct program *program, uint64_t seed, int cpus, uint32_t cured)
{
	*program = (struct program){ .random = seed,
				     .cured = cured,
				     .cpus = cpus,
				     .usable = cpus,
				     .width = cpus,
				     .join = "join",
				     .role_count = MAIN_ROLE + 1 };
	program->span_us = program_draw(program, 1000, 6000) * 1000;
	program->name = program_name(program, "app python3 java solver node render");
	program_set(program, "cpus %d\nscheduler per-cpu\nseed %d", cpus,
		    program_draw(program, 1, 999999));
}

void program_cleanup(struct program *program)
{
	buffer_cleanup(&program->settings);
	buffer_cleanup(&program->wrapper);
	buffer_cleanup(&program->steps);
	buffer_cleanup(&program->roles);
	buffer_cleanup(&program->names);
}

char *program_script(const struct program *program)
{
	return mem_printf("%s%s[r%d] %s%s: %s%s\n%s", buffer_text(&program->settings),
			  buffer_text(&program->wrapper), MAIN_ROLE, program->name.text,
			  program->arguments.text, buffer_text(&program->steps),
			  program->has_lasting_threads ? "exit_group" : "exit 0",
			  buffer_text(&program->roles));
}

int program_draw(struct program *program, int low, int high)
{
	return (int)random_between(&program->random, low, MAX(low, high));
}

bool program_chance(struct program *program, int percent)
{
	return program_draw(program, 0, 99) < percent;
}

int program_part(struct program *program, int whole, int low, int high)
{
	return (int)((int64_t)whole * program_draw(program, low * 10, high * 10) / 1000);
}

int program_time(struct program *program, int low, int high)
{
	return program_part(program, program->span_us, low, high);
}

int program_rounds(struct program *program, int tasks, int least)
{
	int rounds = program_part(program, MIN(TASK_ROUNDS / tasks, 300), 30, 100);

	return MAX(rounds, least);
}

/* The slowest of many is about 1.6 × jitter ÷ √rounds behind the mean. */
int program_even_jitter(struct program *program, int rounds)
{
	int most = (int)(1.2 * sqrt(rounds));

	return program_draw(program, most / 2, most);
}

void program_expect_contention(struct program *program, int cpus)
{
	program->span_us = MIN(program->span_us, CONTENDED_CPU_US / cpus);
}

static struct name pick_word(struct program *program, const char *words)
{
	struct name name = { 0 };
	int count = 1;

	for (const char *at = words; (at = strchr(at, ' ')); at++)
		count++;
	for (int skipped = program_draw(program, 0, count - 1); skipped; skipped--)
		words += strcspn(words, " ") + 1;
	snprintf(name.text, sizeof(name.text), "%.*s", (int)strcspn(words, " "), words);
	return name;
}

static struct name invent_word(struct program *program)
{
	struct name name = { 0 };

	for (int i = 0, length = program_draw(program, 4, 9); i < length; i++) {
		const char *letters = i % 2 ? "aeiou" : "bdfgklmnprstvz";

		name.text[i] = letters[program_draw(program, 0, (int)strlen(letters) - 1)];
	}
	return name;
}

struct name program_name(struct program *program, const char *usual)
{
	struct name name =
		program_chance(program, 50) ? pick_word(program, usual) : invent_word(program);

	while (strstr(buffer_text(&program->names), name.text))
		name = invent_word(program);
	buffer_printf(&program->names, "%s ", name.text);
	return name;
}

struct name program_pool_name(struct program *program)
{
	static const char *const endings[] = { "-{}", "{}", "" };
	struct name name = program_name(program, "worker pool rayon exec compute");
	size_t length = strlen(name.text);

	snprintf(name.text + length, sizeof(name.text) - length, "%s",
		 endings[program_draw(program, 0, LENGTH_OF(endings) - 1)]);
	return program_chance(program, 25) ? program->name : name;
}

bool program_is_cured(struct program *program, struct cause cause)
{
	int index = 0;

	while (index < program->cause_count &&
	       (strcmp(program->causes[index].kind, cause.kind) != 0 ||
		program->causes[index].culprits != cause.culprits))
		index++;
	if (index == program->cause_count) {
		assert(index < MAX_CAUSES);
		program->causes[program->cause_count++] = cause;
	}
	program->causes[index].is_planted |= cause.is_planted;
	return program->cured >> index & 1;
}

int program_new_role(struct program *program)
{
	assert(ROLE(program->role_count) != ANY_QUEUED_THREAD);
	return program->role_count++;
}

/* Appends what the caller's `format` and the arguments after it make, and then `ending`. */
#define ADD_FORMATTED(buffer, format, ending)                     \
	do {                                                      \
		va_list arguments;                                \
                                                                  \
		va_start(arguments, format);                      \
		add_formatted(buffer, format, arguments, ending); \
		va_end(arguments);                                \
	} while (0)

static void add_formatted(struct buffer *out, const char *format, va_list arguments,
			  const char *ending)
{
	char text[1024];
	int length = vsnprintf(text, sizeof(text), format, arguments);

	assert(length >= 0 && length < (int)sizeof(text));
	buffer_printf(out, "%.*s%s", length, text, ending);
}

void program_set(struct program *program, const char *format, ...)
{
	ADD_FORMATTED(&program->settings, format, "\n");
}

void program_step(struct program *program, const char *format, ...)
{
	ADD_FORMATTED(&program->steps, format, "; ");
}

void program_role(struct program *program, int role, const char *format, ...)
{
	buffer_printf(&program->roles, "[r%d] ", role);
	ADD_FORMATTED(&program->roles, format, "\n");
}

void program_outsider(struct program *program, int role, const char *format, ...)
{
	buffer_printf(&program->roles, "outside [r%d] ", role);
	ADD_FORMATTED(&program->roles, format, "\n");
}

void program_start(struct program *program, const char *verb, int role, int count)
{
	program->has_lasting_threads |= strcmp(verb, "background") == 0;
	if (count == 1)
		program_step(program, "%s r%d", verb, role);
	else
		program_step(program, "repeat %d; %s r%d; end", count, verb, role);
}

void program_join(struct program *program)
{
	program_step(program, "%s", program->join);
}
