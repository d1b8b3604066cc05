/* The phases of a threaded program: a pool, a loop with barriers, and a loop with a lock. */
#include <stdio.h>
#include <sys/param.h>

#include "common/base/cleanup.h"
#include "common/base/mem.h"
#include "tests/score/phases.h"

void phase_pool(struct program *program, int us, int threads)
{
	int role = program_new_role(program), waves = program_draw(program, 40, 80);
	int jitter = program_draw(program, 10, 60);
	int task_us = (int)((int64_t)us * MIN(program->width, threads) / threads / waves);
	struct name name = program_pool_name(program);

	if (CURED(program, "straggler", ROLE(role), false))
		program_role(program, role, "%s: share r%d %d; work %dus; end", name.text, role,
			     threads * waves, task_us);
	else
		program_role(program, role, "%s: share r%d %d; work %dus~%d%%; end", name.text,
			     role, threads * waves, task_us, jitter);
	program_start(program, "thread", role, threads);
	program_join(program);
}

void phase_small_pool(struct program *program, int us, int threads, bool has_main)
{
	int role = program_new_role(program),
	    tasks = program_draw(program, 20, 40) * program->width;
	int jitter = program_draw(program, 10, 60), task_us = (int)((int64_t)us * threads / tasks);
	struct name name = has_main ? program->name : program_pool_name(program);

	if (CURED(program, "serial", ROLE(role) | (has_main ? ROLE(MAIN_ROLE) : 0), true))
		threads = program->width;

	AUTO(mem)
	char *steps = mem_printf("share r%d %d; work %dus~%d%%; end", role, tasks, task_us, jitter);

	if (!has_main) {
		program_role(program, role, "%s: %s", name.text, steps);
		program_start(program, "thread", role, threads);
		program_join(program);
		return;
	}
	program_role(program, role, "%s: %s; spinning plain; barrier b%d %d; receive never",
		     name.text, steps, role, threads);
	program_start(program, "background", role, threads - 1);
	program_step(program, "%s; spinning plain; barrier b%d %d; spinning off", steps, role,
		     threads);
	program->has_lasting_threads = true;
}

/* What one member of a team does in a round, after the main thread's part. */
struct share {
	int us, jitter;
	bool has_stacks;
};

static void add_rounds(struct buffer *out, int barrier, int members, int rounds,
		       const char *between, struct share share)
{
	buffer_printf(out, "repeat %d; %s", rounds, share.has_stacks ? "stack prepare; " : "");
	if (between)
		buffer_printf(out, "%s%sbarrier r%d %d; ", between, *between ? "; " : "", barrier,
			      members);
	buffer_add_text(out, share.has_stacks ? "stack solve; " : "");
	buffer_printf(out, "work %dus~%d%%; barrier r%d %d; end", share.us, share.jitter, barrier,
		      members);
}

/* The step that the main thread takes alone. Serial work that is cured becomes *spread_us each. */
static struct name between_step(struct program *program, struct team team, int us, int *spread_us)
{
	struct name step = { "work 0" };

	if (team.between != WAIT_NONE)
		return wait_step(program, team.between, ROLE(MAIN_ROLE), us, 10);
	if (CURED(program, "serial", ROLE(MAIN_ROLE), true))
		*spread_us = us / program->width;
	else
		snprintf(step.text, sizeof(step.text), "work %dus", us);
	return step;
}

static const char *spinning_step(struct program *program)
{
	static const char *const steps[] = { "spinning pause; ", "spinning yield; ",
					     "spinning pause 2ms; " };

	return steps[program_draw(program, 0, LENGTH_OF(steps) - 1)];
}

void phase_team(struct program *program, int us, struct team team)
{
	int role = program_new_role(program), slow = program_new_role(program);
	int members = program->width, spread_us = 0;
	int rounds = team.rounds ? team.rounds : program_rounds(program, 2 * members, 6);
	int between_us = us / rounds * team.between_percent / 100;
	struct share longest = { us / rounds - between_us, .jitter = program_draw(program, 0, 2) };
	struct share usual = longest;
	struct name name = program_pool_name(program), between = { "" };
	bool stays_parked = program_chance(program, 50);
	int before_slow = program_draw(program, 0, members - 1 - team.slow_threads);
	uint64_t culprits = team.slow_threads ? ROLE(slow) : ROLE(role) | ROLE(MAIN_ROLE);

	if (team.slow_threads)
		usual.us = program_part(program, longest.us, 25, 60);
	if (team.takes_turns)
		usual = (struct share){ longest.us * 2 / 3,
					.jitter = program_draw(program, 40, 80) };
	if (CURED(program, "straggler", culprits, team.slow_threads || team.takes_turns))
		usual = longest = (struct share){ usual.us + (longest.us - usual.us) *
								     team.slow_threads / members,
						  .jitter = 0 };
	if (between_us)
		between = between_step(program, team, between_us, &spread_us);
	usual.us += spread_us;
	longest.us += spread_us;
	usual.has_stacks = longest.has_stacks = team.spins;

	const char *spinning = team.spins ? spinning_step(program) : "";

	buffer_add_text(&program->steps, spinning);
	for (int i = 0; i < 2; i++) {
		AUTO(buffer) struct buffer steps = { 0 };

		add_rounds(&steps, role, members, rounds, between_us ? "" : NULL,
			   i ? longest : usual);
		program_role(program, i ? slow : role, "%s: %s%s%s", name.text, spinning,
			     steps.data, stays_parked ? "; spinning off; receive never" : "");
	}

	const char *verb = stays_parked ? "background" : "thread";

	program_start(program, verb, role, before_slow);
	program_start(program, verb, slow, team.slow_threads);
	program_start(program, verb, role, members - 1 - before_slow - team.slow_threads);
	add_rounds(&program->steps, role, members, rounds, between_us ? between.text : NULL, usual);
	buffer_add_text(&program->steps, team.spins ? "; spinning off; " : "; ");
	program_join(program);
}

/* One stretch of a loop. `demand_percent` is what the threads together would ask of the lock. */
static void add_locked_loop(struct program *program, struct buffer *out, int role, int us,
			    int demand_percent)
{
	int threads = program->width, rounds = program_rounds(program, threads, 16);
	int jitter = program_even_jitter(program, rounds);
	int64_t round_ns = us * 1000LL / rounds * 100 / MAX(demand_percent, 100);
	int64_t held_ns = round_ns * demand_percent / 100 / threads;
	bool is_free = CURED(program, "lock_contention", ROLE(role), demand_percent > 100);

	if (CURED(program, "straggler", ROLE(role), false))
		jitter = 0;
	buffer_printf(out, "repeat %d; work %lldns~%d%%; ", rounds, (long long)(round_ns - held_ns),
		      jitter);
	buffer_printf(out,
		      is_free ? "work %lldns~%d%%; " : "lock hot; work %lldns~%d%%; unlock hot; ",
		      (long long)held_ns, jitter);
	buffer_add_text(out, is_free ? "end; " : "lock cold; work 200ns; unlock cold; end; ");
}

void phase_locking(struct program *program, struct locking locking)
{
	int role = program_new_role(program), calm_percent = program_draw(program, 3, 20);
	int convoy_percent = program_draw(program, 200, MIN(800, 85 * program->width));
	struct name name = program_pool_name(program);
	AUTO(buffer) struct buffer steps = { 0 };

	if (locking.spins)
		buffer_printf(&steps, "%sstack with_lock; ", spinning_step(program));
	if (locking.calm_before_us)
		add_locked_loop(program, &steps, role, locking.calm_before_us, calm_percent);
	if (locking.convoy_us)
		add_locked_loop(program, &steps, role, locking.convoy_us, convoy_percent);
	if (locking.calm_after_us)
		add_locked_loop(program, &steps, role, locking.calm_after_us, calm_percent);
	program_role(program, role, "%s: %sexit 0", name.text, buffer_text(&steps));
	program_start(program, "thread", role, program->width);
	program_join(program);
}
