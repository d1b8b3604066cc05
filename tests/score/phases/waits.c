/* Phases that wait: for the disk, a timer, the network, a device or another process. */
#include <stdio.h>
#include <sys/param.h>

#include "tests/score/phases.h"

struct name wait_step(struct program *program, enum wait wait, uint64_t roles, int us, int jitter)
{
	static const char *const interrupts[] = { "nvidia", "amdgpu", "i915", "xhci_hcd",
						  "habanalabs" };
	static const struct {
		const char *verb, *kind;
	} waits[] = {
		[WAIT_DISK] = { "disk", "io_bound" },
		[WAIT_TIMER] = { "sleep", "sleep_polling" },
		[WAIT_NETWORK] = { "net", "external_wait" },
		[WAIT_DEVICE] = { "device ", "device_wait" },
	};
	const char *interrupt = interrupts[program_draw(program, 0, LENGTH_OF(interrupts) - 1)];
	struct cause cause = { waits[wait].kind, roles, wait == WAIT_DEVICE ? interrupt : NULL,
			       true, 0 };
	struct name step = { "work 0" };

	if (!program_is_cured(program, cause))
		snprintf(step.text, sizeof(step.text), "%s%s %dus~%d%%", waits[wait].verb,
			 cause.interrupt ? interrupt : "", us, wait == WAIT_TIMER ? 0 : jitter);
	return step;
}

void phase_waits(struct program *program, int us, enum wait wait, int threads)
{
	int role = program_new_role(program), waiters = MAX(threads, 1);
	int rounds = program_rounds(program, waiters, 10), round_us = us / rounds;
	int jitter = program_even_jitter(program, rounds);
	/* Where CPUs are left over, more than a little work would be a second cause. */
	int work_us = waiters < program->width ? program_part(program, round_us, 1, 2)
					       : program_part(program, round_us, 15, 60);
	struct name name = program_pool_name(program);

	if (CURED(program, "straggler", ROLE(role), false))
		jitter = 0;

	struct name step = wait_step(program, wait, ROLE(threads ? role : MAIN_ROLE),
				     round_us - work_us, jitter);

	if (CURED(program, "serial", ROLE(role), false))
		work_us = (int)((int64_t)work_us * waiters / program->width);
	if (!threads) {
		program_step(program, "repeat %d; %s; work %dus~%d%%; end", rounds, step.text,
			     work_us, jitter);
		return;
	}
	program_role(program, role, "%s: repeat %d; %s; work %dus~%d%%; end", name.text, rounds,
		     step.text, work_us, jitter);
	program_start(program, "thread", role, threads);
	program_join(program);
}

void phase_hidden_waits(struct program *program, int us)
{
	int role = program_new_role(program), waves = program_draw(program, 60, 120);
	int work_us = us / waves, disk_us = program_part(program, work_us, 30, 100);
	struct name name = program_pool_name(program);

	if (CURED(program, "io_bound", ROLE(role), false))
		disk_us = 0;
	program_role(program, role, "%s: share r%d %d; disk %dus~50%%; work %dus~30%%; end",
		     name.text, role, waves * program->width, disk_us, work_us);
	program_start(program, "thread", role, 3 * program->width);
	program_join(program);
}

void phase_daemon(struct program *program, int us)
{
	int daemon = program_new_role(program), calls = program_draw(program, 5, 200);
	int own_us = program_part(program, us / calls, 1, 2), reply_us = us / calls - own_us;
	struct name name = program_name(program, "sccache dockerd postgres gradled");

	if (CURED(program, "external_wait", ROLE(daemon), true))
		reply_us = 0;
	if (CURED(program, "serial", ROLE(daemon), false))
		own_us /= program->width;
	program_outsider(program, daemon,
			 "%s: forever; receive ask%d; work %dus~30%%; send reply%d; end", name.text,
			 daemon, reply_us, daemon);
	program_step(program, "repeat %d; work %dus; send ask%d; receive reply%d; end", calls,
		     own_us, daemon, daemon);
}

void phase_slow_polling(struct program *program, int us)
{
	int child = program_new_role(program), worker = program_new_role(program);
	int children = program_rounds(program, MAX(2 * program->width, 60), 4);
	int sleep_us = us / children, work_us = program_part(program, sleep_us, 10, 60);
	struct name name = program_name(program, "convert test_case probe");

	program_role(program, child, "%s {}: repeat %d; thread r%d; end; join", name.text,
		     program->width, worker);
	program_role(program, worker, "%s: work %dus", name.text, work_us);
	program_step(program, "repeat %d; spawn r%d", children, child);
	if (CURED(program, "sleep_polling", ROLE(MAIN_ROLE), true))
		program_step(program, "join; end");
	else
		program_step(program, "poll %dus; end", sleep_us);
}
