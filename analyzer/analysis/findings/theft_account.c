#include "analyzer/analysis/findings/theft_account.h"

#include "analyzer/store/query.h"
#include "common/base/embedded.h"

/* An interrupt that lasts this long may have been held up by the hypervisor. */
#define LONG_INTERRUPT_NS NS_PER_MS
/* Memory is short while the machine's tasks wait for it for this part of the time. */
#define SHORT_MEMORY_PARTS 100

struct filler {
	struct theft_account *account;
	const struct buckets *buckets;
	double (*by_cpu)[BLAME_BUCKETS]; /* interrupts and steal, for the first look */
	bool has_reclaim, has_faults;
	double pressure_ns[BLAME_BUCKETS];
	struct process_faults {
		double faults, disk_waits;
	} * processes; /* by upid */
};

static void filler_cleanup(struct filler *filler)
{
	free(filler->by_cpu);
	free(filler->processes);
}

uint32_t theft_victim_of(const struct survey *survey, uint32_t utid)
{
	const struct focus_thread *thread = &survey->focus->threads[utid];

	if (!thread->selected || thread->is_self || survey->threads[utid].is_kernel)
		return 0;
	return survey->subject == SUBJECT_JOB ? utid : survey->threads[utid].role;
}

enum theft_group theft_group_of(const struct theft_account *account, const struct theft *theft)
{
	if (theft->thief >= account->thieves.count)
		return THEFT_GROUPS;

	enum thief_kind kind = account->thieves.items[theft->thief].kind;

	if (kind == THIEF_RECLAIM || kind == THIEF_COMPACTION)
		return GROUP_MEMORY;
	return kind == THIEF_LOOPBACK ? THEFT_GROUPS : GROUP_INTERRUPTS;
}

static uint64_t key_of(uint32_t victim, uint32_t bucket)
{
	return (uint64_t)victim * BLAME_BUCKETS + bucket;
}

const struct theft_cell *theft_account_find(const struct theft_account *account, uint32_t victim,
					    uint32_t bucket)
{
	uint32_t number = idmap_get(&account->numbers, key_of(victim, bucket));

	return number ? &account->cells.items[number - 1] : NULL;
}

static struct theft_cell *cell_of(struct theft_account *account, uint32_t victim, uint32_t bucket)
{
	uint32_t number = idmap_get(&account->numbers, key_of(victim, bucket));

	if (!number) {
		*ARRAY_PUSH(account->cells) =
			(struct theft_cell){ .victim = victim, .bucket = bucket };
		idmap_put(&account->numbers, key_of(victim, bucket), number = account->cells.count);
	}
	return &account->cells.items[number - 1];
}

/* The part of a stretch that lies in one bucket. */
struct piece_of_time {
	int64_t from_ts, to_ts;
	uint32_t bucket;
};

/* Takes the next piece of the time from piece->to_ts until `end_ts`. False if there is none. */
static bool next_piece(const struct buckets *buckets, struct piece_of_time *piece, int64_t end_ts)
{
	piece->from_ts = MAX(piece->to_ts, buckets->start_ts);
	if (piece->from_ts >= MIN(end_ts, buckets->end_ts))
		return false;
	piece->bucket = (piece->from_ts - buckets->start_ts) / buckets->width;
	piece->to_ts = MIN(end_ts, buckets_start(buckets, piece->bucket + 1));
	return true;
}

static void look_at_theft(void *state, const struct theft *theft)
{
	struct filler *filler = state;
	enum theft_group group = theft_group_of(filler->account, theft);

	if (group == THEFT_GROUPS || !theft_victim_of(filler->account->survey, theft->utid))
		return;
	filler->has_reclaim |= group == GROUP_MEMORY;
	if (group == GROUP_INTERRUPTS)
		buckets_spread(filler->buckets, theft->end_ts - theft->dur, theft->end_ts,
			       filler->by_cpu[theft->cpu]);
}

/* No thread loses more than the worst CPU does; and one that moves about, than the mean thread. */
static double rough_loss_ns(const struct filler *filler)
{
	const struct theft_account *account = filler->account;
	double loss_ns = 0;

	for (size_t bucket = 0; bucket < filler->buckets->count; bucket++) {
		int64_t ts = buckets_start(filler->buckets, bucket);
		int64_t length_ns = buckets_length(filler->buckets, bucket);
		double running = (double)account->blame->used_ns[bucket] / (double)length_ns;
		double sum_ns = 0, worst_ns = 0;

		for (uint32_t cpu = 0; cpu < account->steal.cpu_limit; cpu++) {
			double steal_ns = steal_within(&account->steal, cpu, ts, ts + length_ns);

			sum_ns += filler->by_cpu[cpu][bucket];
			worst_ns = MAX(worst_ns,
				       filler->by_cpu[cpu][bucket] + steal_ns * MIN(running, 1));
		}
		loss_ns += MAX(worst_ns, sum_ns / MAX(running, 1));
	}
	return loss_ns;
}

/* Any program has major faults as it starts from a cold cache. They count while memory is short. */
static int read_faults(struct filler *filler, struct store *store, struct error *err)
{
	const struct focus *focus = filler->account->survey->focus;
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/memory_shortage.sql"), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":from", focus->wall_start_ts);
	query_bind_integer(query, ":to", focus->wall_end_ts);
	while ((rc = query_next(query, err)) > 0) {
		uint64_t utid = query_integer(query, 0);
		double amount = query_real(query, 3);
		struct piece_of_time piece = { .to_ts = query_integer(query, 1) };

		if (utid && utid < focus->utid_limit) {
			filler->processes[focus->threads[utid].upid].faults += amount;
			filler->has_faults = true;
		}
		while (!utid && next_piece(filler->buckets, &piece, query_integer(query, 2)))
			filler->pressure_ns[piece.bucket] +=
				amount * (double)(piece.to_ts - piece.from_ts);
	}
	return rc;
}

static void count_disk_waits(void *state, const struct step *steps, size_t count)
{
	struct filler *filler = state;
	const struct focus *focus = filler->account->survey->focus;

	EACH_STEP(step, steps, count)
		filler->processes[focus->threads[step->to.utid].upid].disk_waits +=
			change_is_io(&step->from);
}

/* Faults are only counted, so a process's waits for the disk are shared out by that count. */
static double fault_share(const struct filler *filler, uint32_t utid, uint32_t bucket)
{
	const struct focus *focus = filler->account->survey->focus;
	const struct process_faults *process = &filler->processes[focus->threads[utid].upid];

	if (filler->pressure_ns[bucket] * SHORT_MEMORY_PARTS <
	    (double)buckets_length(filler->buckets, bucket))
		return 0;
	return MIN(process->faults / MAX(process->disk_waits, 1), 1);
}

static void take_stretch(struct filler *filler, uint32_t victim, const struct step *step)
{
	struct theft_account *account = filler->account;
	const struct change *from = &step->from;
	struct robbed_thread *thread = &account->threads[from->utid];

	for (struct piece_of_time piece = { .to_ts = from->ts };
	     next_piece(filler->buckets, &piece, step->to.ts);) {
		struct theft_cell *cell = cell_of(account, victim, piece.bucket);
		double dur = (double)(piece.to_ts - piece.from_ts);

		if (from->state == STATE_RUNNING) {
			double steal_ns = steal_within(&account->steal, from->cpu, piece.from_ts,
						       piece.to_ts);

			cell->running_ns += dur;
			cell->work_ns[GROUP_STEAL] += steal_ns;
			thread->stolen_ns[GROUP_STEAL] += steal_ns;
			continue;
		}
		cell->stalled_ns += dur;
		if (change_is_io(from)) {
			double fault_ns = dur * fault_share(filler, from->utid, piece.bucket);

			cell->fault_ns += fault_ns;
			thread->disk_ns += dur;
			thread->fault_ns += fault_ns;
		}
	}
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct filler *filler = state;

	EACH_STEP(step, steps, count) {
		if (step->from.state != STATE_RUNNING && step->from.state != STATE_BLOCKED)
			continue;

		uint32_t victim = theft_victim_of(filler->account->survey, step->from.utid);

		if (victim)
			take_stretch(filler, victim, step);
	}
}

static void take_theft(void *state, const struct theft *theft)
{
	struct filler *filler = state;
	struct theft_account *account = filler->account;
	enum theft_group group = theft_group_of(account, theft);
	uint32_t victim = theft_victim_of(account->survey, theft->utid);
	struct piece_of_time piece = { .to_ts = theft->end_ts - theft->dur };

	if (!victim || group == THEFT_GROUPS)
		return;
	if (group == GROUP_INTERRUPTS && theft->dur >= LONG_INTERRUPT_NS)
		piece.to_ts += steal_claim(&account->steal, theft->cpu, piece.to_ts, theft->end_ts);
	while (next_piece(filler->buckets, &piece, theft->end_ts)) {
		double dur = (double)(piece.to_ts - piece.from_ts);

		cell_of(account, victim, piece.bucket)->work_ns[group] += dur;
		account->threads[theft->utid].stolen_ns[group] += dur;
	}
}

/* No time goes to two thieves. Reclaim may sleep: what its thread did not run for was a wait. */
static void settle(struct theft_cell *cell)
{
	double left_ns = cell->running_ns, reclaim_ns = cell->work_ns[GROUP_MEMORY];

	for (int group = 0; group < THEFT_GROUPS; group++)
		left_ns -= cell->work_ns[group] = MIN(cell->work_ns[group], left_ns);
	cell->wait_ns[GROUP_MEMORY] =
		MIN(MAX(reclaim_ns - cell->running_ns, 0) + cell->fault_ns, cell->stalled_ns);
}

static void add_path(struct theft_account *account)
{
	ARRAY_EACH(charge, account->blame->charges) {
		enum kind kind = charge->cause.kind;
		uint32_t victim =
			theft_victim_of(account->survey, theft_path_thread(&charge->cause));

		if (victim && (kind_is_running(kind) || kind == KIND_BUSY || kind == KIND_PAUSE))
			cell_of(account, victim, charge->bucket)->path_running_ns +=
				(double)charge->own_ns;
		else if (victim && theft_may_hide_in_wait(kind))
			cell_of(account, victim, charge->bucket)->path_waiting_ns +=
				(double)charge->own_ns;
	}
}

static int fill_cells(struct filler *filler, struct store *store, struct error *err)
{
	struct theft_account *account = filler->account;
	const struct focus *focus = account->survey->focus;
	struct window window = focus_window(focus);
	int rc = filler->has_faults ? walk_all(store, window, count_disk_waits, filler, err) : 0;

	account->threads = mem_new(focus->utid_limit, sizeof(*account->threads));
	if (rc == 0)
		rc = walk_all(store, window, take_steps, filler, err);
	if (rc == 0)
		rc = thefts_read(store, window, THEFTS_OF_TIME, take_theft, filler, err);
	if (account->survey->subject == SUBJECT_JOB)
		add_path(account);
	ARRAY_EACH(cell, account->cells)
		settle(cell);
	return rc;
}

int theft_account_fill(struct theft_account *account, const struct survey *survey,
		       const struct blame *blame, int64_t least_ns, struct store *store,
		       struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(filler)
	struct filler filler = { account, &blame->buckets,
				 .by_cpu = mem_new(focus->cpu_limit, sizeof(*filler.by_cpu)),
				 .processes =
					 mem_new(focus->upid_limit, sizeof(*filler.processes)) };
	int rc = thief_list_read(&account->thieves, store, focus->recording_id, err);

	account->survey = survey;
	account->blame = blame;
	if (rc == 0)
		rc = steal_read(&account->steal, store, focus, err);
	if (rc == 0)
		rc = read_faults(&filler, store, err);
	if (rc == 0)
		rc = thefts_read(store, focus_window(focus), THEFTS_OF_TIME, look_at_theft, &filler,
				 err);
	if (rc < 0 || (!filler.has_reclaim && !filler.has_faults &&
		       rough_loss_ns(&filler) < (double)least_ns))
		return rc;
	return fill_cells(&filler, store, err);
}

void theft_account_cleanup(struct theft_account *account)
{
	thief_list_cleanup(&account->thieves);
	steal_cleanup(&account->steal);
	free(account->cells.items);
	idmap_cleanup(&account->numbers);
	free(account->threads);
}
