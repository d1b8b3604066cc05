/* The phases of a build: many jobs in slots, and steps that run alone. */
#include <stdio.h>
#include <sys/param.h>

#include "tests/score/phases.h"

/* With this many jobs in each slot, their lengths may differ freely and still leave a short tail.
 */
#define MANY_WAVES 30

struct compile compile_plan(struct program *program, int slots)
{
	program->name = program_name(program, "make ninja cargo xargs");
	if (program_chance(program, 70))
		snprintf(program->arguments.text, sizeof(program->arguments.text), " -j%d", slots);
	return (struct compile){ program_name(program, "cc1 cc1plus clang rustc"), slots, false };
}

static void start_jobs(struct program *program, int role, int count, int slots, int start_us)
{
	program_step(program, "repeat %d; slots %d; work %dus; spawn r%d; end", count, slots,
		     start_us, role);
}

void phase_compile(struct program *program, int us, struct compile compile)
{
	int role = program_new_role(program), huge = program_new_role(program);
	int slots = compile.slots;
	int waves = program_rounds(program, 2 * slots, MAX(5, 3 * program->width / slots));
	int jobs = slots * waves, before_huge = program_draw(program, 0, slots - 1);
	int job_us = (compile.has_huge_job ? program_part(program, us, 25, 60) : us) / waves;
	int jitter = waves >= MANY_WAVES ? program_draw(program, 20, 60)
					 : program_even_jitter(program, waves);
	int start_us = MIN(MIN(300, us / slots / 300), job_us / program->width / 4);
	int huge_us = compile.has_huge_job ? us : job_us;

	if (CURED(program, "job_limit", ROLE(MAIN_ROLE), slots < program->width))
		slots = program->width;
	if (CURED(program, "straggler", ROLE(compile.has_huge_job ? huge : role),
		  compile.has_huge_job)) {
		job_us = huge_us = job_us + (huge_us - job_us) / jobs;
		jitter = 0;
	}
	/* The parent's work is declared under the jobs' role, apart from any that is planted in it.
	 */
	if (CURED(program, "serial", ROLE(role), false))
		start_us /= program->width;
	program_role(program, role, "%s -o f{}.o f{}.c: work %dus~%d%%", compile.compiler.text,
		     job_us, jitter);
	if (compile.has_huge_job) {
		program_role(program, huge, "%s -o f{}.o f{}.c: work %dus", compile.compiler.text,
			     huge_us);
		start_jobs(program, role, before_huge, slots, start_us);
		start_jobs(program, huge, 1, slots, start_us);
		jobs -= before_huge + 1;
	}
	start_jobs(program, role, jobs, slots, start_us);
	program_step(program, "slots 1");
}

/* Returns the role. */
static int add_tool(struct program *program, int run_us, struct tool tool)
{
	int role = program_new_role(program), helper = program_new_role(program);
	int threads = MAX(program->width / MAX(tool.together, 1), 1);
	struct name name = program_name(program, tool.names);
	const char *arguments = tool.is_thread ? "" : " -o out{}";

	if (CURED(program, "serial", ROLE(role), !tool.is_negligible)) {
		program_role(program, role, "%s%s: repeat %d; thread r%d; end; join", name.text,
			     arguments, threads, helper);
		program_role(program, helper, "%s: work %dus", name.text, run_us / threads);
	} else {
		program_role(program, role, "%s%s: work %dus~2%%", name.text, arguments, run_us);
	}
	return role;
}

void phase_tool(struct program *program, int us, struct tool tool)
{
	int in_turn = MAX(tool.in_turn, 1), role = add_tool(program, us / in_turn, tool);

	program_step(program, "repeat %d", in_turn);
	program_start(program, tool.is_thread ? "thread" : "spawn", role, MAX(tool.together, 1));
	program_join(program);
	program_step(program, "end");
}

void phase_rival_tools(struct program *program, int us)
{
	int shorter_us = program_part(program, us, 35, 65);
	int longer = add_tool(program, us, (struct tool){ .names = "ld lto1" });
	int shorter = add_tool(program, shorter_us,
			       (struct tool){ "doxygen sphinx", .is_negligible = true });

	program_start(program, "spawn", longer, 1);
	program_start(program, "spawn", shorter, 1);
	program_join(program);
}

void phase_alone(struct program *program, int us, bool is_planted)
{
	int helper = program_new_role(program);

	if (!CURED(program, "serial", ROLE(is_planted ? MAIN_ROLE : helper), is_planted)) {
		program_step(program, "work %dus", us);
		return;
	}
	program_role(program, helper, "%s: work %dus", program->name.text, us / program->width);
	program_start(program, "thread", helper, program->width);
	program_step(program, "join");
}
