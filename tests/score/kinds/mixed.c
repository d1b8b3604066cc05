/* Jobs with two or three causes. */
#include <sys/param.h>

#include "tests/score/kinds.h"
#include "tests/score/phases.h"
#include "tests/score/surroundings.h"

static int some_time(struct program *p)
{
	return program_time(p, 20, 60);
}

static struct compile few_slots(struct program *p)
{
	return compile_plan(p, program_draw(p, MAX(2, p->width / 8), p->width / 2));
}

static void final_link(struct program *p)
{
	phase_tool(p, some_time(p), (struct tool){ .names = "ld ld.gold lto1 collect2" });
}

static void limited_compile(struct program *p)
{
	struct compile compile = few_slots(p);

	phase_compile(p, some_time(p), compile);
}

static void full_compile(struct program *p)
{
	struct compile compile = compile_plan(p, p->width);

	phase_compile(p, some_time(p), compile);
}

static void alone(struct program *p)
{
	phase_alone(p, some_time(p), true);
}

static void convoy(struct program *p)
{
	phase_locking(p, (struct locking){ .convoy_us = some_time(p) });
}

static void slow_thread(struct program *p)
{
	phase_team(p, some_time(p), (struct team){ .slow_threads = 1 });
}

static void load(struct program *p)
{
	int threads = program_chance(p, 50) ? p->width : program_draw(p, 0, 2);

	phase_waits(p, some_time(p), WAIT_DISK, threads);
}

static void download(struct program *p)
{
	phase_waits(p, some_time(p), WAIT_NETWORK, 1);
}

static void sleeps(struct program *p)
{
	phase_waits(p, some_time(p), WAIT_TIMER, 0);
}

static void device(struct program *p)
{
	phase_waits(p, some_time(p), WAIT_DEVICE, 0);
}

static void ask_daemon(struct program *p)
{
	phase_daemon(p, some_time(p));
}

static void chain(struct program *p)
{
	int slowest = program_draw(p, 0, 2);

	phase_pipeline(p, some_time(p), (struct pipeline){ .stages = 3, .slowest = slowest });
}

static void slots_link(struct program *p)
{
	limited_compile(p);
	final_link(p);
}

static void step_link(struct program *p)
{
	struct compile compile = compile_plan(p, p->width);

	phase_compile(p, program_time(p, 10, 30), compile);
	phase_tool(p, some_time(p), (struct tool){ .names = "protoc tblgen bison" });
	phase_compile(p, program_time(p, 10, 30), compile);
	final_link(p);
}

static void huge_job_link(struct program *p)
{
	struct compile compile = compile_plan(p, p->width);

	compile.has_huge_job = true;
	phase_compile(p, program_time(p, 40, 80), compile);
	final_link(p);
}

static void download_slots_link(struct program *p)
{
	struct compile compile = few_slots(p);

	download(p);
	phase_compile(p, some_time(p), compile);
	final_link(p);
}

static void daemon_slots(struct program *p)
{
	ask_daemon(p);
	limited_compile(p);
}

static void disk_straggler(struct program *p)
{
	load(p);
	slow_thread(p);
}

static void straggler_serial_part(struct program *p)
{
	phase_team(p, p->span_us,
		   (struct team){ .slow_threads = 1, .between_percent = program_draw(p, 20, 55) });
}

static void straggler_device(struct program *p)
{
	phase_team(p, p->span_us,
		   (struct team){ .slow_threads = 1,
				  .between_percent = program_draw(p, 20, 55),
				  .between = WAIT_DEVICE });
}

static void serial_convoy(struct program *p)
{
	alone(p);
	convoy(p);
}

static void disk_convoy_straggler(struct program *p)
{
	load(p);
	convoy(p);
	slow_thread(p);
}

static void pipeline_sleeps(struct program *p)
{
	sleeps(p);
	chain(p);
}

static void waits_bystander(struct program *p)
{
	add_busy_bystander(p);
	download(p);
	load(p);
	device(p);
}

static void quota_link(struct program *p)
{
	add_quota(p, program_draw(p, 35, 60));
	full_compile(p);
	final_link(p);
}

static void quota_disk(struct program *p)
{
	add_quota(p, program_draw(p, 25, 60));
	phase_waits(p, some_time(p), WAIT_DISK, 1);
	phase_pool(p, program_time(p, 15, 40), p->width);
}

static void neighbour_serial(struct program *p)
{
	program_expect_contention(p, p->cpus);
	add_neighbour(p, (struct neighbour){ .tasks = program_part(p, p->cpus, 50, 75) });
	phase_pool(p, some_time(p), p->width);
	alone(p);
}

static void pinned_network(struct program *p)
{
	int cpus = program_draw(p, 1, p->cpus / 2);

	program_expect_contention(p, cpus);
	begin_pinning(p, cpus);
	phase_pool(p, some_time(p) / p->cpus * cpus, p->width);
	end_pinning(p);
	download(p);
}

static void slots_middle_step(struct program *p)
{
	struct compile compile = few_slots(p);

	phase_compile(p, program_time(p, 15, 35), compile);
	phase_tool(p, program_time(p, 15, 40), (struct tool){ .names = "protoc tblgen bison" });
	phase_compile(p, program_time(p, 15, 35), compile);
}

static void disk_partial_convoy(struct program *p)
{
	struct locking locking = { .calm_before_us = some_time(p) };

	locking.convoy_us = some_time(p);
	load(p);
	phase_locking(p, locking);
}

static void polling_straggler(struct program *p)
{
	phase_slow_polling(p, some_time(p));
	slow_thread(p);
}

static void neighbour_disk(struct program *p)
{
	program_expect_contention(p, p->cpus);
	add_neighbour(p, (struct neighbour){ .tasks = program_part(p, p->cpus, 50, 75) });
	phase_waits(p, some_time(p), WAIT_DISK, 1);
	full_compile(p);
}

/* Phases of different kinds, in any order, with healthy work between some of them. */
static void any(struct program *p, int count)
{
	void (*phases[])(struct program *) = { limited_compile, alone,	convoy, slow_thread, load,
					       sleeps,		device, chain,	ask_daemon };

	if (program_chance(p, 30))
		add_sleepy_helpers(p);
	for (int left = LENGTH_OF(phases); count; count--) {
		int chosen = program_draw(p, 0, --left);

		phases[chosen](p);
		phases[chosen] = phases[left];
		if (program_chance(p, 30))
			phase_pool(p, program_time(p, 5, 20), p->width);
	}
}

static void any_two(struct program *p)
{
	any(p, 2);
}

static void any_three(struct program *p)
{
	any(p, 3);
}

static void any_two_bystander(struct program *p)
{
	add_busy_bystander(p);
	any(p, 2);
}

static void any_two_polled(struct program *p)
{
	add_polling_wrapper(p);
	add_timed_joins(p);
	any(p, 2);
}

const struct kind mixed_kinds[] = {
	{ "mixed_slots_link", slots_link, 4, 256 },
	{ "mixed_step_link", step_link, 4, 256 },
	{ "mixed_huge_job_link", huge_job_link, 4, 256 },
	{ "mixed_download_slots_link", download_slots_link, 4, 256 },
	{ "mixed_daemon_slots", daemon_slots, 4, 256 },
	{ "mixed_disk_straggler", disk_straggler, 4, 256 },
	{ "mixed_straggler_serial", straggler_serial_part, 4, 256 },
	{ "mixed_straggler_device", straggler_device, 4, 256 },
	{ "mixed_serial_convoy", serial_convoy, 4, 256 },
	{ "mixed_disk_convoy_straggler", disk_convoy_straggler, 4, 256 },
	{ "mixed_pipeline_sleeps", pipeline_sleeps, 4, 256 },
	{ "mixed_waits_bystander", waits_bystander, 4, 256 },
	{ "mixed_quota_link", quota_link, 4, 256 },
	{ "mixed_quota_disk", quota_disk, 4, 256 },
	{ "mixed_neighbour_serial", neighbour_serial, 4, 64 },
	{ "mixed_pinned_network", pinned_network, 4, 128 },
	{ "mixed_slots_middle_step", slots_middle_step, 4, 256 },
	{ "mixed_disk_partial_convoy", disk_partial_convoy, 4, 256 },
	{ "mixed_polling_straggler", polling_straggler, 4, 256 },
	{ "mixed_neighbour_disk", neighbour_disk, 4, 64 },
	{ "mixed_any_two", any_two, 4, 256 },
	{ "mixed_any_three", any_three, 4, 256 },
	{ "mixed_any_two_bystander", any_two_bystander, 8, 256 },
	{ "mixed_any_two_polled", any_two_polled, 4, 256 },
	{ 0 },
};
