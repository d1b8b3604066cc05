/* Jobs with one cause. */
#include <sys/param.h>

#include "tests/score/kinds.h"
#include "tests/score/phases.h"
#include "tests/score/surroundings.h"

#define LINKERS "ld ld.gold lto1 collect2"

static void build_then(struct program *p, int link_us, struct tool link)
{
	phase_compile(p, p->span_us - link_us, compile_plan(p, p->width));
	phase_tool(p, link_us, link);
}

static void one_link(struct program *p)
{
	build_then(p, program_time(p, 15, 60), (struct tool){ .names = LINKERS });
}

static void two_links(struct program *p)
{
	build_then(p, program_time(p, 40, 60), (struct tool){ LINKERS, .together = 2 });
}

static void links_in_turn(struct program *p)
{
	build_then(p, program_time(p, 40, 60), (struct tool){ LINKERS, .in_turn = 2 });
}

static void link_beside_tool(struct program *p)
{
	struct compile compile = compile_plan(p, p->width);

	phase_compile(p, program_time(p, 20, 50), compile);
	phase_rival_tools(p, program_time(p, 40, 70));
}

static void middle_step(struct program *p)
{
	struct compile compile = compile_plan(p, p->width);

	phase_compile(p, program_time(p, 30, 55), compile);
	phase_tool(p, program_time(p, 10, 14), (struct tool){ .names = "protoc tblgen bison" });
	phase_compile(p, program_time(p, 30, 55), compile);
}

static void make_j4(struct program *p)
{
	phase_compile(p, p->span_us, compile_plan(p, 4));
}

static void few_slots(struct program *p)
{
	phase_compile(p, p->span_us,
		      compile_plan(p, program_draw(p, MAX(2, p->width / 8), p->width * 2 / 3)));
}

static void huge_job(struct program *p)
{
	struct compile compile = compile_plan(p, p->width);

	compile.has_huge_job = true;
	phase_compile(p, p->span_us, compile);
}

static void polled_link(struct program *p)
{
	add_polling_wrapper(p);
	one_link(p);
}

static void serial_start(struct program *p)
{
	add_sleepy_helpers(p);
	phase_alone(p, program_time(p, 15, 60), true);
	phase_pool(p, program_time(p, 40, 80), p->width);
}

static void serial_timed_join(struct program *p)
{
	add_timed_joins(p);
	phase_pool(p, program_time(p, 30, 70), p->width);
	phase_tool(p, program_time(p, 25, 70), (struct tool){ "merge reduce", .is_thread = true });
}

static void serial_bystander(struct program *p)
{
	add_busy_bystander(p);
	phase_pool(p, program_time(p, 30, 70), p->width);
	phase_alone(p, program_time(p, 25, 70), true);
}

static void small_pool(struct program *p)
{
	add_sleepy_helpers(p);
	phase_small_pool(p, p->span_us, program_draw(p, 2, p->width / 2), false);
}

static void small_pool_then_full_one(struct program *p)
{
	phase_small_pool(p, program_time(p, 30, 70), program_draw(p, 2, p->width / 2), false);
	phase_pool(p, program_time(p, 30, 70), p->width);
}

static void small_pool_with_main(struct program *p)
{
	phase_small_pool(p, p->span_us, program_draw(p, 3, p->width / 2), true);
}

static struct pipeline draw_chain(struct program *p)
{
	int stages = program_draw(p, 3, MIN(MAX_STAGES, p->width - 1));

	return (struct pipeline){ .stages = stages, .slowest = program_draw(p, 0, stages - 1) };
}

static void pipeline_processes(struct program *p)
{
	struct pipeline pipeline = draw_chain(p);

	pipeline.has_processes = true;
	phase_pipeline(p, p->span_us, pipeline);
}

static void pipeline_threads(struct program *p)
{
	add_sleepy_helpers(p);
	phase_pipeline(p, p->span_us, draw_chain(p));
}

static void pipeline_unnamed(struct program *p)
{
	struct pipeline pipeline = draw_chain(p);

	pipeline.is_unnamed = true;
	phase_pipeline(p, p->span_us, pipeline);
}

/* A reader that cannot feed a pool, or a writer that cannot drain it. */
static void pipeline_around_pool(struct program *p)
{
	int slowest = program_chance(p, 50) ? 0 : 2,
	    threads = program_draw(p, 3, MIN(p->width - 2, 64));

	phase_pipeline(p, p->span_us, (struct pipeline){ 3, slowest, .threads[1] = threads });
}

static void pipeline_small_pool(struct program *p)
{
	int threads = program_draw(p, 2, MIN(p->width / 3, 32));

	phase_pipeline(p, p->span_us, (struct pipeline){ 3, 1, .threads[1] = threads });
}

static void slow_thread(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ .slow_threads = 1 });
}

static void slow_in_turn(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ .takes_turns = true });
}

static void uneven_split(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ .rounds = 1, .slow_threads = 1 });
}

static void serial_part(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ .between_percent = program_draw(p, 15, 60) });
}

static void convoy(struct program *p)
{
	phase_locking(p, (struct locking){ .convoy_us = p->span_us });
}

static void spinning_slow_thread(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ .slow_threads = 1, .spins = true });
}

static void spinning_slow_in_turn(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ .takes_turns = true, .spins = true });
}

static void spinning_serial_part(struct program *p)
{
	phase_team(p, p->span_us,
		   (struct team){ .between_percent = program_draw(p, 15, 60), .spins = true });
}

static void spinning_convoy(struct program *p)
{
	phase_locking(p, (struct locking){ .convoy_us = p->span_us, .spins = true });
}

static void convoy_at_end(struct program *p)
{
	phase_locking(p, (struct locking){ p->span_us * 3 / 4, .convoy_us = p->span_us / 4 });
}

static void convoy_in_middle(struct program *p)
{
	struct locking locking = { .calm_before_us = program_time(p, 20, 50) };

	locking.convoy_us = program_time(p, 25, 50);
	locking.calm_after_us = program_time(p, 20, 40);
	phase_locking(p, locking);
}

/* The main thread, a few threads, or one for each CPU. */
static void waits(struct program *p, enum wait wait)
{
	int few = program_draw(p, 0, MIN(p->width - 1, 8));

	phase_waits(p, p->span_us, wait, program_chance(p, 40) ? p->width : few);
}

static void disk(struct program *p)
{
	waits(p, WAIT_DISK);
}

static void disk_bystander(struct program *p)
{
	add_busy_bystander(p);
	phase_waits(p, p->span_us, WAIT_DISK, program_chance(p, 50) ? p->width : MIN(p->width, 4));
}

static void timer_bystander(struct program *p)
{
	add_busy_bystander(p);
	waits(p, WAIT_TIMER);
}

static void network_bystander(struct program *p)
{
	add_busy_bystander(p);
	waits(p, WAIT_NETWORK);
}

static void device_bystander(struct program *p)
{
	add_busy_bystander(p);
	phase_waits(p, p->span_us, WAIT_DEVICE, program_draw(p, 0, 1));
}

static void device_loop(struct program *p)
{
	phase_team(p, p->span_us,
		   (struct team){ .between_percent = program_draw(p, 25, 80),
				  .between = WAIT_DEVICE });
}

static void slow_polling(struct program *p)
{
	phase_slow_polling(p, p->span_us);
}

static void outside_daemon(struct program *p)
{
	phase_daemon(p, program_time(p, 25, 80));
	phase_pool(p, program_time(p, 20, 60), p->width);
}

static void quota_pool(struct program *p)
{
	add_quota(p, program_draw(p, 10, 70));
	phase_pool(p, program_time(p, 30, 50), p->width);
}

static void quota_build(struct program *p)
{
	add_quota(p, program_draw(p, 25, 70));
	phase_compile(p, p->span_us / 2, compile_plan(p, p->width));
}

static void neighbour_pool(struct program *p)
{
	program_expect_contention(p, 2 * p->cpus);
	add_neighbour(p, (struct neighbour){ .tasks = program_part(p, p->cpus, 50, 150) });
	phase_pool(p, p->span_us, p->width);
}

static void neighbour_for_a_while(struct program *p)
{
	program_expect_contention(p, p->cpus);

	int from_us = program_time(p, 10, 40), for_us = program_time(p, 20, 40);

	add_neighbour(p,
		      (struct neighbour){ .tasks = p->cpus, .from_us = from_us, .for_us = for_us });
	phase_compile(p, p->span_us, compile_plan(p, p->width));
}

/* The threads that share a CPU with the neighbour look like stragglers. */
static void neighbour_barriers(struct program *p)
{
	add_neighbour(p, (struct neighbour){ .tasks = program_draw(p, 1, 3) });
	phase_team(p, p->span_us, (struct team){ 0 });
}

static void pinned_threads(struct program *p)
{
	int cpus = program_draw(p, 1, p->cpus / 2);

	program_expect_contention(p, cpus);
	begin_pinning(p, cpus);
	phase_pool(p, p->span_us / p->cpus * cpus, p->width);
}

static void pinned_taskset(struct program *p)
{
	int cpus = program_draw(p, 1, p->cpus / 2);

	program_expect_contention(p, cpus);
	add_taskset(p, cpus, true);
	phase_pool(p, p->span_us / p->cpus * cpus, p->width);
}

const struct kind single_kinds[] = {
	{ "build_link", one_link, 4, 256 },
	{ "build_two_links", two_links, 8, 256 },
	{ "build_links_in_turn", links_in_turn, 4, 256 },
	{ "build_link_beside_tool", link_beside_tool, 8, 256 },
	{ "build_middle_step", middle_step, 8, 256 },
	{ "build_j4", make_j4, 16, 256 },
	{ "build_few_slots", few_slots, 4, 256 },
	{ "build_huge_job", huge_job, 4, 256 },
	{ "build_polled_link", polled_link, 4, 256 },
	{ "serial_start", serial_start, 4, 256 },
	{ "serial_timed_join", serial_timed_join, 4, 256 },
	{ "serial_bystander", serial_bystander, 4, 256 },
	{ "small_pool", small_pool, 4, 256 },
	{ "small_pool_then_full_one", small_pool_then_full_one, 4, 256 },
	{ "small_pool_with_main", small_pool_with_main, 8, 64 },
	{ "pipeline_processes", pipeline_processes, 4, 256 },
	{ "pipeline_threads", pipeline_threads, 4, 256 },
	{ "pipeline_unnamed", pipeline_unnamed, 4, 256 },
	{ "pipeline_around_pool", pipeline_around_pool, 8, 256 },
	{ "pipeline_small_pool", pipeline_small_pool, 8, 256 },
	{ "barrier_slow_thread", slow_thread, 4, 256 },
	{ "barrier_slow_in_turn", slow_in_turn, 4, 256 },
	{ "barrier_once", uneven_split, 4, 256 },
	{ "barrier_serial_part", serial_part, 4, 256 },
	{ "convoy", convoy, 4, 256 },
	{ "convoy_at_end", convoy_at_end, 4, 256 },
	{ "convoy_in_middle", convoy_in_middle, 4, 256 },
	{ "spinning_slow_thread", spinning_slow_thread, 4, 24 },
	{ "spinning_slow_in_turn", spinning_slow_in_turn, 4, 24 },
	{ "spinning_serial_part", spinning_serial_part, 4, 24 },
	{ "spinning_convoy", spinning_convoy, 4, 24 },
	{ "wait_disk", disk, 4, 256 },
	{ "wait_disk_bystander", disk_bystander, 4, 256 },
	{ "wait_timer_bystander", timer_bystander, 4, 256 },
	{ "wait_network_bystander", network_bystander, 4, 256 },
	{ "wait_device_bystander", device_bystander, 4, 256 },
	{ "wait_device_loop", device_loop, 4, 256 },
	{ "wait_slow_polling", slow_polling, 4, 256 },
	{ "wait_daemon", outside_daemon, 4, 256 },
	{ "quota_pool", quota_pool, 4, 256 },
	{ "quota_build", quota_build, 4, 256 },
	{ "neighbour_pool", neighbour_pool, 4, 64 },
	{ "neighbour_for_a_while", neighbour_for_a_while, 4, 64 },
	{ "neighbour_barriers", neighbour_barriers, 4, 128 },
	{ "pinned_threads", pinned_threads, 4, 128 },
	{ "pinned_taskset", pinned_taskset, 4, 128 },
	{ 0 },
};
