/*
 * Shares out each moment's CPUs. Of 4 usable CPUs, with 1 thread of the scope running, 1 queued and
 * 1 outsider running: 1 is used, 1 outside, 1 idle while queued, and the last is serial.
 *
 * While the scope has no active thread at all, its idle CPUs go to the disk if it waits for one,
 * and otherwise to whatever ends the stall.
 */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/embedded.h"

enum bucket {
	USED,
	OUTSIDE,
	IDLE_WHILE_QUEUED,
	THROTTLED,
	SERIAL,
	DISK,
	TIMER,
	NETWORK,
	OUTSIDE_PROCESS,
	UNKNOWN,
	OFFLINE,
	BUCKETS
};

static const char *const bucket_names[BUCKETS] = {
	"used",	 "outside", "idle_while_queued", "throttled", "serial",	 "disk",
	"timer", "network", "outside_process",	 "unknown",   "offline",
};

/* In the order of cpu_summary's columns. */
enum use {
	USE_SCOPE,
	USE_OUTSIDE,
	USE_IDLE,
	USE_UNKNOWN,
	USE_OFFLINE,
	USES
};

#define NOT_QUEUED (-2)

struct cpu_account {
	uint32_t utid;
	int32_t queued; /* threads of the scope that wait for it */
	uint8_t use, holder_use, vacant_use, is_usable;
	bool was_online;
	int64_t since_ts, since_stuck_ns;
	int64_t time[USES], idle_while_queued_ns, switches, migrations;
};

struct throttling {
	int64_t from_ts, to_ts;
};

struct ledger {
	const struct focus *focus;
	struct cpu_account *accounts, *paused;
	int16_t *queue_cpus; /* by utid, from the first */
	int64_t *held_ns;    /* likewise */
	ARRAY(struct throttling) throttlings;
	size_t throttling;

	int64_t now;
	int32_t usable, uses[2][USES]; /* by is_usable */
	int32_t queued, disk_waits;
	int32_t waiting_on[USES],
		contested;     /* queued threads by their CPU's use; outsiders' CPUs with any */
	int64_t stuck_ns;      /* time so far with a thread queued for a busy CPU */
	int64_t stall_core_ns; /* of the stall in progress */
	int64_t core_ns[BUCKETS];
	int64_t behind_outside_ns, beside_idle_ns, beside_barred_ns;
};

/* The kernel counts a throttle when it ends, so it may have begun in the reading before. */
static int read_throttlings(struct ledger *ledger, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, ledger->focus->recording_id,
				embedded_text("schema/queries/throttlings.sql"), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		*ARRAY_PUSH(ledger->throttlings) =
			(struct throttling){ query_integer(query, 0), query_integer(query, 1) };
	return rc;
}

static int begin(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct ledger *ledger = state;
	size_t threads = focus->utid_limit - focus->first_utid;

	ledger->focus = focus;
	ledger->now = focus->wall_start_ts;
	ledger->accounts = mem_new_apart(focus->cpu_limit, sizeof(*ledger->accounts));
	ledger->queue_cpus = mem_new_apart(threads, sizeof(*ledger->queue_cpus));
	ledger->held_ns = mem_new_apart(threads, sizeof(*ledger->held_ns));
	for (size_t i = 0; i < threads; i++)
		ledger->queue_cpus[i] = NOT_QUEUED;
	for (unsigned cpu = 0; cpu < focus->cpu_limit; cpu++) {
		bool is_usable = cpulist_has(&focus->usable_cpus, cpu);

		ledger->accounts[cpu] = (struct cpu_account){ .use = USE_UNKNOWN,
							      .vacant_use = USE_UNKNOWN,
							      .is_usable = is_usable,
							      .since_ts = ledger->now };
		ledger->uses[is_usable][USE_UNKNOWN]++;
		ledger->usable += is_usable;
	}
	return read_throttlings(ledger, store, err);
}

static bool is_throttled(struct ledger *ledger)
{
	const struct throttling *list = ledger->throttlings.items;

	while (ledger->throttling < ledger->throttlings.count &&
	       list[ledger->throttling].to_ts <= ledger->now)
		ledger->throttling++;
	return ledger->throttling < ledger->throttlings.count &&
	       list[ledger->throttling].from_ts <= ledger->now;
}

static inline int32_t take(int32_t *left, int32_t wanted)
{
	int32_t taken = MIN(*left, wanted);

	*left -= taken;
	return taken;
}

static inline void pass_time(struct ledger *ledger, int64_t ts)
{
	const int32_t *usable = ledger->uses[true], *barred = ledger->uses[false];
	int32_t left = ledger->usable, running = usable[USE_SCOPE] + barred[USE_SCOPE];
	int64_t dur = ts - ledger->now, *core_ns = ledger->core_ns;

	core_ns[USED] += dur * take(&left, running);
	core_ns[OUTSIDE] += dur * take(&left, usable[USE_OUTSIDE]);
	if (unlikely(usable[USE_UNKNOWN] | usable[USE_OFFLINE])) {
		core_ns[UNKNOWN] += dur * take(&left, usable[USE_UNKNOWN]);
		core_ns[OFFLINE] += dur * take(&left, usable[USE_OFFLINE]);
	}
	if (ledger->queued) {
		int32_t stuck = ledger->waiting_on[USE_SCOPE];

		ledger->stuck_ns += stuck || ledger->contested ? dur : 0;
		ledger->behind_outside_ns += dur * MAX(ledger->contested, MIN(ledger->queued - left,
									      usable[USE_OUTSIDE]));
		ledger->beside_idle_ns += dur * take(&stuck, left);
		ledger->beside_barred_ns += dur * take(&stuck, barred[USE_IDLE]);
		core_ns[is_throttled(ledger) ? THROTTLED : IDLE_WHILE_QUEUED] +=
			dur * take(&left, ledger->queued);
	}
	if (running || ledger->queued)
		core_ns[SERIAL] += dur * left;
	else if (ledger->disk_waits)
		core_ns[DISK] += dur * left;
	else
		ledger->stall_core_ns += dur * left;
	ledger->now = ts;
}

static void end_stall(struct ledger *ledger, const struct change *cause)
{
	static const uint8_t buckets[WAKE_SOURCE_COUNT] = {
		[WAKE_UNKNOWN] = UNKNOWN, [WAKE_TASK] = OUTSIDE_PROCESS, [WAKE_TIMER] = TIMER,
		[WAKE_DISK] = DISK,	  [WAKE_NETWORK] = NETWORK,	 [WAKE_IRQ] = UNKNOWN,
	};
	/* A waker within the scope that was not seen running was in a gap. */
	bool is_ours = cause->source == WAKE_TASK && ledger->focus->threads[cause->other].selected;

	ledger->core_ns[is_ours ? UNKNOWN : buckets[cause->source]] += ledger->stall_core_ns;
	ledger->stall_core_ns = 0;
}

/* Puts the account that was being changed back into the counts. */
static inline void resume_account(struct ledger *ledger)
{
	struct cpu_account *account = MOVE(ledger->paused);

	if (!account)
		return;

	unsigned use = account->utid ? account->holder_use : account->vacant_use;

	account->use = use;
	ledger->uses[account->is_usable][use]++;
	if (account->queued) {
		ledger->waiting_on[use] += account->queued;
		ledger->contested += use == USE_OUTSIDE;
	}
}

static inline void pause_account(struct ledger *ledger, struct cpu_account *account)
{
	int64_t dur = ledger->now - account->since_ts;
	unsigned use = account->use;

	account->time[use] += dur;
	if (use == USE_IDLE)
		account->idle_while_queued_ns += ledger->stuck_ns - account->since_stuck_ns;
	account->since_ts = ledger->now;
	account->since_stuck_ns = ledger->stuck_ns;
	ledger->uses[account->is_usable][use]--;
	if (account->queued) {
		ledger->waiting_on[use] -= account->queued;
		ledger->contested -= use == USE_OUTSIDE;
		if (account->utid)
			ledger->held_ns[account->utid - ledger->focus->first_utid] += dur;
	}
	ledger->paused = account;
}

/*
 * Closes the account's stretch, so that it can be changed. It stays out of the counts until time
 * passes or another is wanted: a switch makes three changes to one account.
 */
static inline struct cpu_account *open_account(struct ledger *ledger, int cpu)
{
	struct cpu_account *account = &ledger->accounts[cpu];

	if (ledger->paused != account) {
		resume_account(ledger);
		pause_account(ledger, account);
	}
	return account;
}

static inline void change_queue(struct ledger *ledger, int cpu, int by)
{
	if (cpu != NOT_QUEUED)
		ledger->queued += by;
	if (cpu >= 0)
		open_account(ledger, cpu)->queued += by;
}

static inline void take_scope_step(struct ledger *ledger, const struct step *step)
{
	const struct change *to = &step->to;
	int16_t *queue_cpu = &ledger->queue_cpus[to->utid - ledger->focus->first_utid];
	bool is_move = to->state == STATE_MOVED;
	bool is_queued = is_move ? *queue_cpu != NOT_QUEUED : state_is_queued(to->state);

	change_queue(ledger, *queue_cpu, -1);
	*queue_cpu = (int16_t)(is_queued ? to->cpu : NOT_QUEUED);
	change_queue(ledger, *queue_cpu, 1);
	if (unlikely(change_is_io(to) || change_is_io(&step->from)))
		ledger->disk_waits += change_is_io(to) - change_is_io(&step->from);
	if (unlikely(is_move) && to->cpu >= 0)
		ledger->accounts[to->cpu].migrations++;
	if (!ledger->stall_core_ns)
		return;
	/* At a window's end, a wait that is cut still says what will end it. */
	if (is_queued || to->state == STATE_RUNNING)
		end_stall(ledger, to);
	else if (to->state == STATE_NONE && step->from.source > WAKE_TASK)
		end_stall(ledger, &step->from);
}

static inline void take_step(struct ledger *ledger, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	struct cpu_account *account;

	if (unlikely(!to->utid)) {
		account = open_account(ledger, to->cpu);
		account->vacant_use = to->state == STATE_CPU_KNOWN     ? USE_IDLE
				      : to->state == STATE_CPU_OFFLINE ? USE_OFFLINE
								       : USE_UNKNOWN;
		account->was_online |=
			to->state == STATE_CPU_KNOWN || to->state == STATE_CPU_UNKNOWN;
		return;
	}
	if (from->state == STATE_RUNNING && ledger->accounts[from->cpu].utid == to->utid)
		open_account(ledger, from->cpu)->utid = 0;

	bool is_selected = ledger->focus->threads[to->utid].selected;

	if (is_selected)
		take_scope_step(ledger, step);
	if (to->state == STATE_RUNNING) {
		account = open_account(ledger, to->cpu);
		account->utid = to->utid;
		account->holder_use = is_selected ? USE_SCOPE : USE_OUTSIDE;
		account->switches += !(to->flags & CHANGE_CUT);
	}
}

FLATTEN static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct ledger *ledger = state;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, ledger->focus->wall_end_ts);

		if (ts > ledger->now) {
			resume_account(ledger);
			pass_time(ledger, ts);
		}
		take_step(ledger, step);
	}
}

static int write_cpus(struct ledger *ledger, struct store *store, struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "cpu_summary",
			 "recording_id, cpu, scope_ns, outside_ns, idle_ns, unknown_ns, "
			 "offline_ns, idle_while_queued_ns, switches, migrations");

	for (int cpu = 0; cpu < (int)ledger->focus->cpu_limit; cpu++) {
		const struct cpu_account *account = open_account(ledger, cpu);

		if (!account->was_online && !account->is_usable)
			continue;
		rows_integer(rows, ledger->focus->recording_id);
		rows_integer(rows, cpu);
		for (int use = 0; use < USES; use++)
			rows_integer(rows, account->time[use]);
		rows_integer(rows, account->idle_while_queued_ns);
		rows_integer(rows, account->switches);
		rows_integer(rows, account->migrations);
	}
	return rows_finish(rows, err);
}

static int write_queues(const struct ledger *ledger, struct store *store, struct error *err)
{
	const struct focus *focus = ledger->focus;
	AUTO(rows) struct rows *holders = rows_new(store, "cpu_holder", "utid, held_ns");
	AUTO(rows)
	struct rows *totals =
		rows_new(store, "queue_summary",
			 "recording_id, behind_outside_ns, beside_idle_ns, beside_barred_ns");

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		if (!ledger->held_ns[utid - focus->first_utid])
			continue;
		rows_integer(holders, utid);
		rows_integer(holders, ledger->held_ns[utid - focus->first_utid]);
	}
	rows_integer(totals, focus->recording_id);
	rows_integer(totals, ledger->behind_outside_ns);
	rows_integer(totals, ledger->beside_idle_ns);
	rows_integer(totals, ledger->beside_barred_ns);

	int rc = rows_finish(holders, err);

	return rc < 0 ? rc : rows_finish(totals, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct ledger *ledger = state;
	AUTO(rows)
	struct rows *rows = rows_new(store, "core_ledger", "recording_id, bucket, core_ns");

	resume_account(ledger);
	pass_time(ledger, focus->wall_end_ts);
	end_stall(ledger, &(struct change){ .source = WAKE_UNKNOWN });
	for (int bucket = 0; bucket < (ledger->core_ns[OFFLINE] ? BUCKETS : OFFLINE); bucket++) {
		rows_integer(rows, focus->recording_id);
		rows_text(rows, bucket_names[bucket]);
		rows_integer(rows, ledger->core_ns[bucket]);
	}

	int rc = rows_finish(rows, err);

	if (rc == 0)
		rc = write_cpus(ledger, store, err);
	return rc < 0 ? rc : write_queues(ledger, store, err);
}

static void cleanup(void *state)
{
	struct ledger *ledger = state;

	free(ledger->accounts);
	free(ledger->queue_cpus);
	free(ledger->held_ns);
	free(ledger->throttlings.items);
}

const struct derivation ledger_derivation = {
	.name = "ledger",
	.size = sizeof(struct ledger),
	.begin = begin,
	.steps = take_steps,
	.counting_cost = 17,
	.finish = finish,
	.cleanup = cleanup,
};
