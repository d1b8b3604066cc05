/* Programs that wait for work, recorded for a fixed time. They have causes, but no gain to measure.
 */
#include <sys/param.h>

#include "common/base/cleanup.h"
#include "tests/score/kinds.h"
#include "tests/score/surroundings.h"

#define BACKLOG 4096

struct server {
	int threads;
	int requests;	  /* in the whole recording; 0 for none */
	int load_percent; /* the time that they ask of the pool, as a share of what it has */
	int disk_percent; /* of each request's time */
	int lock_percent; /* the time that they ask of one lock; it then sets their length */
	bool has_dispatcher;
	bool has_burst; /* the load is a fifth of that, except for a part of the recording */
};

static void record(struct program *p, const char *scope)
{
	p->is_service = true;
	p->span_us = MIN(p->span_us, 3000000);
	program_set(p, "%s %dus", scope, p->span_us);
}

static void add_requests(struct program *p, int queue, const struct server *server, int gap_us)
{
	int from_us = program_time(p, 10, 40), for_us = program_time(p, 30, 45);

	program_set(p, "queue r%d %d", queue, BACKLOG);
	if (server->has_burst) {
		program_set(p, "requests r%d %dus", queue, gap_us * 5);
		program_set(p, "requests r%d %dus %dus %dus", queue, gap_us * 5 / 4, from_us,
			    from_us + for_us);
	} else if (server->requests) {
		program_set(p, "requests r%d %dus", queue, gap_us);
	}
}

static void add_request_steps(struct program *p, struct buffer *out, const struct server *server,
			      int gap_us)
{
	int request_us = (int)((int64_t)gap_us * server->threads * server->load_percent / 100);
	int disk_us = (int)((int64_t)request_us * server->disk_percent / 100);
	int held_us = gap_us * server->lock_percent / 100, jitter = program_draw(p, 10, 50);

	if (!request_us)
		request_us = program_part(p, held_us, 20, 100);
	buffer_printf(out, "work %dus~%d%%; ", request_us - disk_us, jitter);
	if (disk_us)
		buffer_printf(out, "disk %dus~%d%%; work 20us; ", disk_us, jitter);
	if (held_us)
		buffer_printf(out, "lock; work %dus~%d%%; unlock; work 20us; ", held_us, jitter);
}

/* Appends to `starts` the steps that start the server's threads. Returns the role of its pool. */
static int add_threads(struct program *p, struct buffer *starts, struct server server)
{
	int pool = program_new_role(p), front = server.has_dispatcher ? program_new_role(p) : pool;
	int gap_us = p->span_us / MAX(server.requests, 100);
	int timeout_ms = program_chance(p, 40) ? program_draw(p, 100, 1000) : 0;
	struct name name = program_pool_name(p);
	AUTO(buffer) struct buffer steps = { 0 };

	add_requests(p, front, &server, gap_us);
	add_request_steps(p, &steps, &server, gap_us);
	program_role(p, pool, "%s: forever; timeout %dms; receive r%d; timeout 0; %send", name.text,
		     timeout_ms, pool, steps.data);
	buffer_printf(starts, "repeat %d; thread r%d; end; ", server.threads, pool);
	if (server.has_dispatcher) {
		name = program_name(p, "acceptor epoll listener");
		program_set(p, "queue r%d %d", pool, BACKLOG);
		program_role(p, front, "%s: forever; receive r%d; work %dus; send r%d; end",
			     name.text, front, MIN(gap_us / 20, 50), pool);
		buffer_printf(starts, "thread r%d; ", front);
	}
	return pool;
}

static struct server draw_server(struct program *p, int least_load, int most_load)
{
	struct server server = { .threads = program_draw(p, 4, MIN(p->cpus - 2, 64)) };

	server.requests = program_draw(p, 1000, 2500);
	server.load_percent = program_draw(p, least_load, most_load);
	server.has_dispatcher = program_chance(p, 40);
	return server;
}

/* The program is the server. `kind` is what is planted in its pool, or NULL. */
static void serve(struct program *p, struct server server, const char *kind)
{
	record(p, "attach");
	if (program_chance(p, 60))
		add_sleepy_helpers(p);

	int pool = add_threads(p, &p->steps, server);

	if (kind)
		CURED(p, kind, ROLE(pool), true);
	program_step(p, "forever; sleep %dms; work 100us~50%%; end", program_draw(p, 10, 500));
}

static void idle(struct program *p)
{
	struct server server = draw_server(p, 10, 10);

	server.requests = 0;
	serve(p, server, NULL);
}

static void light(struct program *p)
{
	serve(p, draw_server(p, 2, 25), NULL);
}

static void light_burst(struct program *p)
{
	struct server server = draw_server(p, 15, 30);

	server.has_burst = true;
	serve(p, server, NULL);
}

static void light_lock(struct program *p)
{
	struct server server = draw_server(p, 10, 35);

	server.lock_percent = program_draw(p, 1, 5);
	serve(p, server, NULL);
}

/* One thread does all the work, as an event loop does, and has time to spare. */
static void event_loop(struct program *p)
{
	struct server server = draw_server(p, 3, 25);

	server.threads = 1;
	server.has_dispatcher = false;
	serve(p, server, NULL);
}

/* Its threads could be twice as many and still have a CPU each. */
static struct server draw_small_pool(struct program *p)
{
	struct server server = draw_server(p, 120, 200);

	server.threads = program_draw(p, 2, MIN(p->cpus / 2, 32));
	return server;
}

static void full_pool(struct program *p)
{
	serve(p, draw_small_pool(p), "saturated");
}

static void burst(struct program *p)
{
	struct server server = draw_small_pool(p);

	server.has_burst = true;
	server.load_percent = program_draw(p, 120, 140);
	serve(p, server, "saturated");
}

static void hot_lock(struct program *p)
{
	struct server server = draw_server(p, 0, 0);

	/* Up to two threads run at a time, and most of the pool is to wait. */
	server.threads = MAX(server.threads, 6);
	server.lock_percent = program_draw(p, 120, 180);
	serve(p, server, "lock_contention");
}

static void serve_from_disk(struct program *p, struct server server)
{
	server.disk_percent = program_draw(p, 75, 95);
	serve(p, server, "io_bound");
}

static void slow_disk(struct program *p)
{
	serve_from_disk(p, draw_server(p, 120, 200));
}

/* The disk stretches each request, though the pool is not yet full. */
static void slow_disk_not_full(struct program *p)
{
	serve_from_disk(p, draw_server(p, 50, 70));
}

static void quota(struct program *p)
{
	struct server server = draw_server(p, 60, 80);

	p->width = server.threads;
	add_quota(p, program_draw(p, 15, 35));
	serve(p, server, NULL);
}

static void neighbour(struct program *p)
{
	program_expect_contention(p, p->cpus);
	add_neighbour(p, (struct neighbour){ .tasks = p->cpus * program_draw(p, 2, 3) });
	serve(p, draw_server(p, 50, 70), NULL);
}

/* Servers with time to spare, which together ask for at most a quarter of the CPUs. */
static void quiet_machine(struct program *p)
{
	record(p, "machine");
	for (int count = program_draw(p, 2, 4); count; count--) {
		int role = program_new_role(p);
		struct server server = draw_server(p, 3, 20);
		AUTO(buffer) struct buffer starts = { 0 };

		p->name = program_name(p, "nginx redis-server postgres envoy");
		server.threads = MAX(server.threads / 4, 3);
		server.requests /= 3;
		add_threads(p, &starts, server);
		program_role(p, role, "%s: %sjoin", p->name.text, starts.data);
		program_start(p, "spawn", role, 1);
	}
	p->name = program_name(p, "systemd init");
	program_join(p);
}

/* Every CPU is busy with a process of its own, but one thread shares the last with several. */
static void starved_in_machine(struct program *p)
{
	int batch = program_new_role(p), victim = program_new_role(p);
	int hog = program_new_role(p), hog_thread = program_new_role(p);
	struct name batch_name = program_name(p, "blender gromacs x265");
	struct name victim_name = program_name(p, "pipewire etcd haproxy");
	struct name hog_name = program_name(p, "backup stress xz");
	int work_us = program_draw(p, 500, 2000), hogs = program_draw(p, 2, 4);

	record(p, "machine");
	CURED(p, "starved", ROLE(hog) | ROLE(hog_thread), true);
	program_set(p, "queue r%d %d\nrequests r%d %dus", victim, BACKLOG, victim, work_us * 2);
	program_role(p, batch, "%s part{}: work 1h", batch_name.text);
	program_role(p, victim, "%s: forever; receive r%d; work %dus~30%%; end", victim_name.text,
		     victim, work_us);
	program_role(p, hog, "%s: repeat %d; thread r%d; end; join", hog_name.text, hogs,
		     hog_thread);
	program_role(p, hog_thread, "%s: work 1h", hog_name.text);
	program_step(p, "affinity %d; spawn r%d; spawn r%d; affinity 0-%d", p->cpus - 1, victim,
		     hog, p->cpus - 2);
	program_start(p, "spawn", batch, p->cpus - 1);
	program_join(p);
}

const struct kind service_kinds[] = {
	{ "healthy_service_idle", idle, 4, 256 },
	{ "healthy_service_light", light, 4, 256 },
	{ "healthy_service_burst", light_burst, 8, 256 },
	{ "healthy_service_lock", light_lock, 8, 256 },
	{ "healthy_event_loop", event_loop, 4, 256 },
	{ "healthy_machine", quiet_machine, 16, 256 },
	{ "service_full_pool", full_pool, 4, 256 },
	{ "service_burst", burst, 4, 256 },
	{ "service_hot_lock", hot_lock, 8, 256 },
	{ "service_slow_disk", slow_disk, 4, 256 },
	{ "service_disk_not_full", slow_disk_not_full, 4, 256 },
	{ "service_quota", quota, 4, 256 },
	{ "service_neighbour", neighbour, 4, 32 },
	{ "machine_starved_thread", starved_in_machine, 4, 256 },
	{ 0 },
};
