#include "tests/score/trial.h"

#include <err.h>
#include <sys/param.h>

#include "common/base/units.h"
#include "tests/support/random.h"

/* percept shows a gain of 5% and 10 ms. These keep a case clear of that, on either side. */
#define PLANTED_PERCENT 8.0
#define PLANTED_NS (20 * NS_PER_MS)
#define UNPLANTED_PERCENT 3.5
#define UNPLANTED_NS (7 * NS_PER_MS)
/* Of several causes, each must be worth the 10% at which it has to be listed. */
#define MIXED_PERCENT 10.5
/* A thread counts as having queued if it did so for this long. */
#define QUEUED_NS NS_PER_MS
#define MAX_DRAWS 100

static void generate(const struct trial *trial, uint32_t cures, struct program *program)
{
	program_init(program, trial->program_seed, trial->cpus, cures);
	trial->kind->generate(program);
}

char *trial_script(const struct trial *trial, uint32_t cures)
{
	AUTO(program) struct program program;

	generate(trial, cures, &program);
	return program_script(&program);
}

static int64_t gain_of(const struct trial *trial, uint32_t cures)
{
	AUTO(mem) char *script = trial_script(trial, cures);
	AUTO(array) simulated_list accounts = { 0 };

	return trial->wall_ns - simulate(script, NULL, NULL, &accounts);
}

static double percent_of_wall(const struct trial *trial, int64_t ns)
{
	return 100.0 * (double)ns / (double)trial->wall_ns;
}

static bool is_negligible(const struct trial *trial, int64_t gain_ns)
{
	return gain_ns < UNPLANTED_NS || percent_of_wall(trial, gain_ns) < UNPLANTED_PERCENT;
}

/* No cure, declared or not, can gain more than this on the same CPUs. */
static int64_t unused_ns(const struct trial *trial, int usable)
{
	int64_t running_ns = 0;

	ARRAY_EACH(task, trial->accounts)
		running_ns += task->is_outside ? 0 : task->running_ns;
	return trial->wall_ns - running_ns / usable;
}

static void add_planted(struct trial *trial, struct cause cause, uint32_t cure)
{
	int at = trial->cause_count++;

	cause.gain_ns = trial->is_service ? 0 : gain_of(trial, cure);
	for (; at && trial->causes[at - 1].gain_ns < cause.gain_ns; at--) {
		trial->causes[at] = trial->causes[at - 1];
		trial->cures[at] = trial->cures[at - 1];
	}
	trial->causes[at] = cause;
	trial->cures[at] = cure;
}

static bool is_clear(const struct trial *trial, const struct program *program)
{
	uint32_t unplanted = 0;

	if (trial->cause_count) {
		int64_t least_ns = trial->causes[trial->cause_count - 1].gain_ns;

		if (least_ns < PLANTED_NS ||
		    percent_of_wall(trial, least_ns) <
			    (trial->cause_count > 1 ? MIXED_PERCENT : PLANTED_PERCENT))
			return false;
	} else if (!is_negligible(trial, unused_ns(trial, program->usable))) {
		return false;
	}
	for (int i = 0; i < program->cause_count; i++) {
		if (program->causes[i].is_planted)
			continue;
		if (!is_negligible(trial, gain_of(trial, 1U << i)))
			return false;
		unplanted |= 1U << i;
	}
	return __builtin_popcount(unplanted) < 2 || is_negligible(trial, gain_of(trial, unplanted));
}

static bool try_program(struct trial *trial)
{
	AUTO(program) struct program program;

	generate(trial, 0, &program);

	AUTO(mem) char *script = program_script(&program);

	trial->accounts.count = 0;
	trial->cause_count = 0;
	trial->is_service = program.is_service;
	trial->wall_ns = simulate(script, NULL, NULL, &trial->accounts);
	for (int i = 0; i < program.cause_count; i++)
		if (program.causes[i].is_planted)
			add_planted(trial, program.causes[i], 1U << i);
	return trial->is_service || is_clear(trial, &program);
}

static int draw_cpus(uint64_t *random, const struct kind *kind)
{
	static const int sizes[] = { 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256 };
	int cpus;

	do
		cpus = sizes[random_between(random, 0, LENGTH_OF(sizes) - 1)];
	while (cpus < kind->least_cpus || cpus > kind->most_cpus);
	return cpus;
}

void trial_init(struct trial *trial, const struct kind *kind, int seed)
{
	uint64_t random = random_stream(0, kind->name, seed);

	/* The CPUs are drawn once, so that sizes at which clear cases are rare get their turn. */
	*trial = (struct trial){ .kind = kind, .seed = seed, .cpus = draw_cpus(&random, kind) };
	for (int draws = 0; draws < MAX_DRAWS; draws++) {
		trial->program_seed = random_next(&random);
		if (try_program(trial))
			return;
	}
	errx(2, "%s yields no clear case from seed %d, on %d CPUs", kind->name, seed, trial->cpus);
}

void trial_cleanup(struct trial *trial)
{
	free(trial->accounts.items);
}

const struct simulated_task *trial_task(const struct trial *trial, int32_t tid)
{
	ARRAY_EACH(task, trial->accounts)
		if (task->tid == tid)
			return task;
	return NULL;
}

bool trial_is_culprit(const struct trial *trial, const struct cause *cause, int32_t tid)
{
	const struct simulated_task *task = trial_task(trial, tid);

	if (!task)
		return false;
	if (cause->culprits == ANY_QUEUED_THREAD)
		return !task->is_outside && task->runnable_ns >= QUEUED_NS;
	return cause->culprits & ROLE(strtol(task->label + 1, NULL, 10));
}
