/* Jobs that no cure would speed up by 5%, though many of them look as if one might. */
#include "common/base/mem.h"
#include "tests/score/kinds.h"
#include "tests/score/phases.h"
#include "tests/score/surroundings.h"

static void build(struct program *p)
{
	phase_compile(p, p->span_us, compile_plan(p, p->width));
}

static void build_short_link(struct program *p)
{
	build(p);
	phase_tool(p, program_time(p, 1, 2), (struct tool){ "ld mold", .is_negligible = true });
}

static void pool(struct program *p)
{
	phase_alone(p, program_time(p, 0, 1), false);
	phase_pool(p, p->span_us, p->width);
}

static void oversubscribed(struct program *p)
{
	program_expect_contention(p, p->cpus);
	phase_pool(p, p->span_us, p->width * program_draw(p, 2, 8));
}

static void even_barriers(struct program *p)
{
	phase_team(p, p->span_us, (struct team){ 0 });
}

static void light_lock(struct program *p)
{
	phase_locking(p, (struct locking){ .calm_before_us = p->span_us });
}

static void full_pipeline(struct program *p)
{
	phase_pipeline(p, p->span_us, (struct pipeline){ 3, -1, .threads[1] = p->width });
}

static void bystanders(struct program *p)
{
	add_busy_bystander(p);
	add_sleepy_helpers(p);
	phase_pool(p, p->span_us, p->width);
}

static void waiting_bystander(struct program *p)
{
	add_waiting_bystander(p);
	pool(p);
}

static void short_wait(struct program *p)
{
	int disk_us = program_time(p, 1, 2);

	if (!CURED(p, "io_bound", ROLE(MAIN_ROLE), false))
		program_step(p, "repeat 10; disk %dus; work 10us; end", disk_us / 10);
	phase_pool(p, p->span_us, p->width);
}

static void hidden_waits(struct program *p)
{
	program_expect_contention(p, p->cpus);
	phase_hidden_waits(p, p->span_us);
}

static void several_phases(struct program *p)
{
	phase_pool(p, program_time(p, 20, 50), p->width);
	phase_team(p, program_time(p, 20, 50), (struct team){ 0 });
	phase_locking(p, (struct locking){ .calm_before_us = program_time(p, 20, 50) });
}

static void timed_joins(struct program *p)
{
	add_timed_joins(p);
	pool(p);
}

static void polled(struct program *p)
{
	add_polling_wrapper(p);
	phase_pool(p, p->span_us, p->width);
}

static void ample_quota(struct program *p)
{
	add_quota(p, program_draw(p, 101, 150));
	pool(p);
}

static void quiet_neighbour(struct program *p)
{
	add_neighbour(p, (struct neighbour){ program_draw(p, 1, 4), .is_negligible = true });
	pool(p);
}

/* The job has a thread for each CPU that it was given, and a neighbour has some of the others. */
static void own_cpus(struct program *p)
{
	p->width = program_part(p, p->cpus, 25, 50);

	AUTO(mem) char *others = mem_printf("%d-%d", p->width, p->cpus - 1);

	add_taskset(p, p->width, false);
	add_neighbour(p, (struct neighbour){ program_draw(p, 1, p->width), .is_negligible = true,
					     .cpus = others });
	pool(p);
}

/* It is all serial, but has less than 10 ms to gain. */
static void brief(struct program *p)
{
	phase_alone(p, program_draw(p, 1000, 6000), false);
}

const struct kind healthy_kinds[] = {
	{ "healthy_build", build, 4, 256 },
	{ "healthy_short_link", build_short_link, 4, 256 },
	{ "healthy_pool", pool, 4, 256 },
	{ "healthy_oversubscribed", oversubscribed, 4, 64 },
	{ "healthy_barriers", even_barriers, 4, 256 },
	{ "healthy_lock", light_lock, 4, 256 },
	{ "healthy_pipeline", full_pipeline, 4, 64 },
	{ "healthy_bystanders", bystanders, 4, 256 },
	{ "healthy_waiting_bystander", waiting_bystander, 4, 256 },
	{ "healthy_short_wait", short_wait, 4, 256 },
	{ "healthy_hidden_waits", hidden_waits, 4, 48 },
	{ "healthy_phases", several_phases, 4, 256 },
	{ "healthy_timed_joins", timed_joins, 4, 256 },
	{ "healthy_polled", polled, 4, 256 },
	{ "healthy_quota", ample_quota, 4, 256 },
	{ "healthy_neighbour", quiet_neighbour, 4, 256 },
	{ "healthy_taskset", own_cpus, 8, 256 },
	{ "healthy_brief", brief, 4, 256 },
	{ 0 },
};
