/*
 * Every few seconds the watcher takes a look: it loads the ring's newest segments, as any recording
 * is loaded, and seeks an incident that ended since the last look. A look begins some seconds
 * before the last one ended, so that an incident across that moment is seen whole.
 *
 *	|------ look 1 ------|
 *	             |------ look 2 ------|
 *	               [incident]		found by look 2, and by no other
 */
#include "cli/triggers/watcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "analyzer/analysis/incident.h"
#include "analyzer/derive/focus.h"
#include "cli/input.h"
#include "cli/recording.h"
#include "cli/triggers/archive.h"
#include "collector/os/descriptors.h"
#include "common/base/clock.h"
#include "common/base/text.h"

/* Looks overlap by this, or by twice the longest limit of a gate. */
#define LEAST_OVERLAP_NS (5 * NS_PER_S)
/* The pause between looks is so many times the CPU time that one took, within these bounds. */
#define PAUSE_PER_COST 100
#define LEAST_PAUSE_NS (2 * NS_PER_S)
#define MOST_PAUSE_NS (20 * NS_PER_S)
/* A pause lets the ring turn by at most this part, and is then no shorter than this. */
#define RING_PARTS 4
#define SHORTEST_PAUSE_NS (200 * NS_PER_MS)
/* A snapshot reaches at least this far around its incident. */
#define SAVED_BEFORE_NS (10 * NS_PER_S)
#define SAVED_AFTER_NS NS_PER_S
/* It gives way to the workload, and is not starved by it. */
#define WATCHER_NICE 10

struct watch {
	const struct triggers *triggers;
	struct session_location session;
	struct archive archive;
	int socket;
	int64_t ring_bytes, overlap_ns, pause_ns;
	int64_t armed_ts;
	int64_t seen_ts; /* what ended by then is dealt with; 0 before the first look */
	bool has_warned_of_ring;
	struct error last_failure;
};

/* False if the recording ended first. */
static bool sleep_until(const struct watch *watch, int64_t ts)
{
	return poll(&(struct pollfd){ watch->socket, POLLIN, 0 }, 1, clock_ms_until(ts)) <= 0;
}

static bool is_orphaned(const struct watch *watch)
{
	return poll(&(struct pollfd){ .fd = watch->socket }, 1, 0) > 0;
}

/* Appends the finding that best fits the incident, and the command that shows it. */
static int diagnose(const char *path, const struct incident *incident, struct buffer *out,
		    struct error *err)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO(store) struct store *store = NULL;
	struct incident_window window = { "", "" };
	int rc = fd < 0 ? error_errno(err, "cannot open %s", path)
			: input_open_quietly(fd, path, &store, err);

	if (rc == 0)
		rc = incident_diagnose(store, incident, &window, out, err);
	if (rc < 0)
		return rc;
	buffer_add_text(out, " See: percept why ");
	text_add_shell_word(out, path);
	if (*window.from)
		buffer_printf(out, " --from %s --to %s", window.from, window.to);
	return 0;
}

static int save(struct watch *watch, const struct incident *incident, struct error *err)
{
	struct excerpt excerpt = { incident->start_ts - SAVED_BEFORE_NS, incident->start_ts, "" };
	int64_t wall_ns = incident->start_ts + clock_read_ns(CLOCK_REALTIME) - clock_now_ns();
	AUTO(mem) char *path = archive_new_path(&watch->archive, wall_ns / NS_PER_S);
	AUTO(buffer) struct buffer diagnosis = { 0 };

	snprintf(excerpt.mark, sizeof(excerpt.mark), "%.100s: %s", incident->gate->text,
		 incident->text);
	sleep_until(watch, incident->end_ts + SAVED_AFTER_NS);
	watch->seen_ts = clock_now_ns() + watch->triggers->holdoff_ns;

	int rc = recording_snapshot(watch->session, &excerpt, path, &(struct invoker){ 0 },
				    &(struct tracefile_finished){ 0 }, err);

	if (rc < 0)
		return error_wrap(err, rc, "%s; it was not saved", excerpt.mark);
	archive_prune(&watch->archive, path);
	if (diagnose(path, incident, &diagnosis, err) < 0)
		buffer_printf(&diagnosis, "It is saved in %s, with no diagnosis: %s", path,
			      err->text);
	archive_log(&watch->archive, "%s. %s", excerpt.mark, buffer_text(&diagnosis));
	return 0;
}

/* Looks must come often enough for the ring to hold what lies between them. */
static void pace(struct watch *watch, const struct focus *focus, int64_t bytes, int64_t cost_ns)
{
	double ring_ns = (double)(focus->last_ts - focus->origin_ts) * (double)watch->ring_bytes /
			 (double)bytes;
	int64_t dropped_ns = focus->origin_ts - MAX(watch->seen_ts, watch->armed_ts);

	watch->pause_ns = MIN(MAX(PAUSE_PER_COST * cost_ns, LEAST_PAUSE_NS), MOST_PAUSE_NS);
	if ((double)watch->pause_ns > ring_ns / RING_PARTS)
		watch->pause_ns = MAX((int64_t)(ring_ns / RING_PARTS), SHORTEST_PAUSE_NS);
	if (dropped_ns <= 0 || watch->has_warned_of_ring)
		return;
	watch->has_warned_of_ring = true;
	archive_log(&watch->archive,
		    "warning: the ring dropped %s before the triggers were tested on it. Record "
		    "with a larger --ring.",
		    units_duration(dropped_ns).text);
}

/* Fills in *incident if it finds one. */
static int look(struct watch *watch, struct incident *incident, struct error *err)
{
	const struct excerpt excerpt = { .since_ts = watch->seen_ts - watch->overlap_ns };
	int64_t cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	AUTO(fd) int spool = memfd_create("percept-look", MFD_CLOEXEC);
	AUTO(store) struct store *store = NULL;
	struct request request = { REQUEST_SNAPSHOT,
				   { (const char *)&excerpt, sizeof(excerpt) },
				   spool };
	struct session_state reply;
	int rc = spool < 0 ? error_errno(err, "cannot make a file in memory")
			   : control_ask(watch->session, &request, &reply, err);

	if (rc == 0)
		rc = input_open_quietly(spool, "the ring", &store, err);
	if (rc == 0)
		rc = focus_set(store, &(struct focus_request){ 0 }, true, err);
	if (rc == 0)
		rc = incident_find(store, watch->triggers->gates.items,
				   watch->triggers->gates.count, watch->seen_ts, incident, err);
	if (rc < 0)
		return error_wrap(err, rc, "cannot test the triggers");
	pace(watch, focus_of(store), lseek(spool, 0, SEEK_END),
	     clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns);
	watch->seen_ts = MAX(watch->seen_ts, focus_of(store)->last_ts);
	return rc;
}

static void watch_until_the_end(struct watch *watch)
{
	ARRAY_EACH(gate, watch->triggers->gates)
		if (metric_specs[gate->metric].is_duration)
			watch->overlap_ns =
				MAX(watch->overlap_ns, 2 * (int64_t)MIN(gate->limit, 1e15));
	watch->armed_ts = clock_now_ns();
	for (bool goes_on = true; goes_on;) {
		struct incident incident = { 0 };
		struct error err = { 0 };

		goes_on = sleep_until(watch, MAX(watch->seen_ts, clock_now_ns()) + watch->pause_ns);
		if (is_orphaned(watch) || clock_now_ns() < watch->seen_ts)
			return;

		int rc = look(watch, &incident, &err);

		if (incident.gate)
			rc = save(watch, &incident, &err);
		if (rc < 0 && strcmp(err.text, watch->last_failure.text) != 0)
			archive_log(&watch->archive, "%s. %s", err.text, err.remedy);
		watch->last_failure = err;
	}
}

__attribute__((noreturn)) static void become_watcher(struct watch *watch,
						     const struct settings *settings)
{
	struct error err = { 0 };
	char byte;

	descriptors_close_others(watch->socket);
	if (!watch->archive.echoes)
		descriptors_silence();
	(void)!chdir("/");
	prctl(PR_SET_NAME, "percept-trigger");
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	setpriority(PRIO_PROCESS, 0, WATCHER_NICE);
	if (invoker_become(&settings->invoker, &err) == 0 && read(watch->socket, &byte, 1) == 1) {
		watch->session = session_locate(settings->session);
		watch_until_the_end(watch);
	}
	_exit(0);
}

int watcher_start(struct watcher *watcher, const struct triggers *triggers,
		  const struct settings *settings, bool echoes, struct error *err)
{
	if (!triggers->gates.count)
		return 0;

	struct watch watch = { .triggers = triggers,
			       .archive = { NULL, triggers->max_files, triggers->max_bytes,
					    echoes },
			       .ring_bytes = settings->ring_bytes,
			       .overlap_ns = LEAST_OVERLAP_NS,
			       .pause_ns = LEAST_PAUSE_NS };
	int ends[2] = { -1, -1 };

	invoker_begin_acting(&settings->invoker);

	int rc = archive_open(&watch.archive, settings->path, err);

	invoker_end_acting(&settings->invoker);

	pid_t pid = rc < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1
											   : fork();

	watch.socket = ends[0];
	if (pid == 0)
		become_watcher(&watch, settings);
	if (rc == 0 && pid < 0)
		rc = error_errno(err, "cannot start the triggers");
	if (rc == 0)
		*watcher = (struct watcher){ pid, fd_take(&ends[1]) };
	fd_cleanup(&ends[0]);
	fd_cleanup(&ends[1]);
	archive_cleanup(&watch.archive);
	return rc;
}

void watcher_arm(const struct watcher *watcher)
{
	if (watcher->pid)
		(void)!write(watcher->socket, "", 1);
}

void watcher_finish(struct watcher *watcher, struct recorder *recorder, const char *reason)
{
	recorder_stop(recorder, reason);
	if (watcher->pid && shutdown(watcher->socket, SHUT_WR) == 0)
		recorder_serve_snapshots(recorder, watcher->socket);
	watcher_cleanup(watcher);
}

void watcher_cleanup(struct watcher *watcher)
{
	if (watcher->pid) {
		close(watcher->socket);
		waitpid(watcher->pid, NULL, 0);
	}
	*watcher = (struct watcher){ 0 };
}
