#include "tests/score/surroundings.h"

void add_busy_bystander(struct program *program)
{
	int role = program_new_role(program);
	struct name name = program_name(program, "jit monitor spinner indexer");

	program_role(program, role, "%s: work 1h", name.text);
	program_start(program, "background", role, 1);
	program->width--;
}

void add_sleepy_helpers(struct program *program)
{
	int ticker = program_new_role(program), parked = program_new_role(program);
	struct name ticker_name = program_name(program, "ticker watchdog progress");
	struct name parked_name = program_name(program, "finalizer signals logger");
	int tick_ms = program_draw(program, 20, 200), timeout_ms = program_draw(program, 50, 500);

	program_role(program, ticker, "%s: forever; sleep %dms; work 30us~50%%; end",
		     ticker_name.text, tick_ms);
	program_role(program, parked, "%s: timeout %dms; receive never", parked_name.text,
		     timeout_ms);
	program_start(program, "background", ticker, 1);
	program_start(program, "background", parked, program_draw(program, 1, 3));
}

void add_waiting_bystander(struct program *program)
{
	int role = program_new_role(program), wait_ms = program_draw(program, 5, 50);
	struct name name = program_name(program, "flusher uploader prefetch");

	program_role(program, role,
		     "%s: forever; disk %dms~50%%; work 20us; net %dms~50%%; work 20us; end",
		     name.text, wait_ms, wait_ms / 2);
	program_start(program, "background", role, 1);
}

void add_timed_joins(struct program *program)
{
	static const char *const joins[] = { "timeout 5ms; join; timeout 0",
					     "timeout 20ms; join; timeout 0",
					     "timeout 100ms; join; timeout 0" };

	program->join = joins[program_draw(program, 0, LENGTH_OF(joins) - 1)];
}

void add_polling_wrapper(struct program *program)
{
	int role = program_new_role(program), sleep_us = program_time(program, 1, 2) / 2;
	struct name name = program_name(program, "pytest runner tox");

	buffer_printf(&program->wrapper, "[r%d] %s: work 200us; spawn r%d; ", role, name.text,
		      MAIN_ROLE);
	if (CURED(program, "sleep_polling", ROLE(role), false))
		buffer_printf(&program->wrapper, "join; work 100us\n");
	else
		buffer_printf(&program->wrapper, "poll %dus; work 100us\n", sleep_us);
}

void add_quota(struct program *program, int percent)
{
	int period_us = program_chance(program, 75) ? 100000 : 50000;

	if (!CURED(program, "throttled", ANY_QUEUED_THREAD, percent < 100))
		program_set(program, "quota %dus %dus", period_us / 100 * percent * program->width,
			    period_us);
}

void add_neighbour(struct program *program, struct neighbour neighbour)
{
	int parent = program_new_role(program), hog = program_new_role(program);
	struct name name = program_name(program, "backup ffmpeg updatedb stress xz");
	const char *verb = program_chance(program, 50) ? "thread" : "spawn";

	if (CURED(program, "starved", ROLE(parent) | ROLE(hog), !neighbour.is_negligible))
		return;
	program_outsider(program, parent, "%s: %s%s%ssleep %dus; repeat %d; %s r%d; end; join",
			 name.text, neighbour.cpus ? "affinity " : "",
			 neighbour.cpus ? neighbour.cpus : "", neighbour.cpus ? "; " : "",
			 neighbour.from_us, neighbour.tasks, verb, hog);
	if (neighbour.is_negligible && !neighbour.cpus)
		program_role(program, hog, "%s: forever; work 500us~50%%; sleep 50ms~50%%; end",
			     name.text);
	else if (neighbour.for_us)
		program_role(program, hog, "%s: work %dus~10%%", name.text, neighbour.for_us);
	else
		program_role(program, hog, "%s: work 1h", name.text);
}

void add_taskset(struct program *program, int cpus, bool is_planted)
{
	program->usable = cpus;
	if (!CURED(program, "pinned", ANY_QUEUED_THREAD, is_planted))
		program_set(program, "taskset 0-%d", cpus - 1);
}

void begin_pinning(struct program *program, int cpus)
{
	int first = program_draw(program, 0, program->cpus - cpus);

	if (!CURED(program, "pinned", ANY_QUEUED_THREAD, true))
		program_step(program, "affinity %d-%d", first, first + cpus - 1);
}

void end_pinning(struct program *program)
{
	program_step(program, "affinity 0-%d", program->cpus - 1);
}
