/*
 * Like threads share a role. Namesakes are alike, with two corrections from the pattern of
 * wake-ups:
 *
 * - Where the name says nothing (threads named after their process, and processes of one program),
 *   one that the others keep waiting for, and that never waits for them, is a stage of its own.
 * - Threads of one process that keep waiting for each other take turns, whatever their names.
 */
#include <ctype.h>

#include "analyzer/analysis/jobs.h"
#include "analyzer/analysis/survey/internal.h"
#include "analyzer/derive/cgroup_map.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/hash.h"
#include "common/base/idmap.h"
#include "common/base/thread_name.h"

/* One that sets the pace waits for the others for less than this part of its life, */
#define PACE_PARTS 10
/* and they wait for it at least this many times as long. */
#define PACE_LEAD 4
/* Less than this part of a round's work is only the way in or out. */
#define ROUND_PARTS 4
/* Processes share no locks in the C library, so a wait for each other says more than threads' does.
 */
#define PROCESS_WEIGHT 4
/* Threads take turns if they wait for each other for this part of their lives, in both directions.
 */
#define TURN_PARTS 4
/* A helper that only ever wakes by the clock runs for less than this part of its life. */
#define HELPER_PARTS 100
/* One that has few tasks runs for less than this part. */
#define MINOR_PARTS 20
/* A main thread is one of its workers if its CPU time is at most this part more than theirs. */
#define SHARE_PARTS 3

#define FNV_START 0xcbf29ce484222325ULL
#define FNV_PRIME 0x100000001b3ULL

enum pattern {
	PATTERN_PLAIN,
	PATTERN_PACER,
	PATTERN_HELPER,
};

/* Any number is as good as another, so worker-9 is like worker-10; but cc1 is not like cc. */
static uint64_t hash_letters(uint64_t hash, const char *text)
{
	for (; *text; text++)
		if (!isdigit((unsigned char)*text))
			hash = (hash ^ (uint8_t)*text) * FNV_PRIME;
		else if (!isdigit((unsigned char)text[1]))
			hash = (hash ^ '0') * FNV_PRIME;
	return hash * FNV_PRIME;
}

/* Numbers each new key, from 1. */
static uint32_t number_of(struct idmap *numbers, uint64_t key)
{
	uint32_t number = idmap_get(numbers, key);

	if (!number)
		idmap_put(numbers, key, number = numbers->count + 1);
	return number;
}

/* `mains` has each process's main thread. */
static uint32_t family_of(const struct survey *survey, const uint32_t *mains, uint32_t upid)
{
	const struct thread_facts *own = &survey->threads[mains[upid]];

	return own->parent_upid && survey->threads[mains[own->parent_upid]].name_id == own->name_id
		       ? own->parent_upid
		       : upid;
}

static bool is_printer(const char *program)
{
	static const char *const printers[] = { "date", "echo", "printf", "logger", "tput" };

	for (size_t i = 0; i < LENGTH_OF(printers); i++)
		if (strcmp(program, printers[i]) == 0)
			return true;
	return false;
}

/* A build has thousands of shells, but few scripts. `verdicts` has 1 for no, and 2 for yes. */
static bool runs_driver(struct idmap *verdicts, const char *shell, const char *cmdline)
{
	const char *script = strchrnul(cmdline, ' ');
	uint64_t key = hash_words(shell, strlen(shell)) * FNV_PRIME +
		       hash_words(script, strchrnul(script + !!*script, ' ') - script);

	if (!idmap_get(verdicts, key))
		idmap_put(verdicts, key, 1 + jobs_is_driver(shell, cmdline));
	return idmap_get(verdicts, key) - 1;
}

int roles_read_names(struct survey *survey, struct store *store, struct error *err)
{
	STORE_LOCKED(store);
	const struct focus *focus = survey->focus;
	AUTO(idmap) struct idmap names = { 0 };
	AUTO(idmap) struct idmap scripts = { 0 };
	AUTO(array) ARRAY(bool) is_driver = { 0 }; /* by name_id, from 1 */
	AUTO(mem) uint32_t *drivers = mem_new(focus->upid_limit, sizeof(*drivers));
	AUTO(mem) uint32_t *mains = mem_new(focus->upid_limit, sizeof(*mains));
	AUTO(query) struct query *query = NULL;
	AUTO(cgroup_map) struct cgroup_map map = { 0 };
	int rc = cgroup_map_read(&map, store, focus, err);

	if (rc == 0)
		rc = query_open_for(store, focus->recording_id,
				    embedded_text("schema/queries/survey.sql"), &query, err);
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t utid = query_integer(query, 0), parent = query_integer(query, 7);

		if (!utid || utid >= focus->utid_limit)
			continue;

		struct thread_facts *thread = &survey->threads[utid];
		uint64_t key = hash_letters(hash_letters(FNV_START, query_text(query, 4)),
					    query_text(query, 5));

		/* Namesakes that different quotas hold back are not alike. */
		key += FNV_PRIME *
		       cgroup_map_nearest_throttled(&map, cgroup_map_at(&map, utid, focus->end_ts));
		thread->is_main = query_integer(query, 1);
		thread->is_vm_thread = strcmp(query_text(query, 5), "VM Thread") == 0;
		thread->keeps_house =
			!thread->is_main && thread_name_keeps_house(query_text(query, 5));
		thread->only_prints = thread->is_main && is_printer(query_text(query, 4));
		thread->is_kernel = query_integer(query, 2);
		thread->was_signalled = query_integer(query, 3);
		thread->has_own_name = !thread->is_main && !query_integer(query, 6);
		thread->parent_upid = parent < focus->upid_limit ? parent : 0;
		thread->tid_offset = query_integer(query, 9);
		thread->has_failed = query_integer(query, 10);
		thread->name_id = number_of(&names, key + thread->is_main);
		if (thread->name_id > is_driver.count)
			*ARRAY_PUSH(is_driver) = jobs_is_driver(query_text(query, 4), "");

		/* Parents come first. */
		uint32_t upid = focus->threads[utid].upid;
		const char *script = query_text(query, 11);

		if (!drivers[upid])
			drivers[upid] =
				drivers[thread->parent_upid]
					?: is_driver.items[thread->name_id - 1] ||
						   (*script &&
						    runs_driver(&scripts, query_text(query, 4),
								script))
					   ? upid
					   : 0;
		if (thread->is_main)
			mains[upid] = utid;
		thread->job_upid = drivers[upid] ?: upid;
		thread->has_driver = drivers[upid];
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		survey->threads[utid].family = family_of(survey, mains, focus->threads[utid].upid);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid];
		const struct thread_facts *parent = &survey->threads[mains[thread->parent_upid]];

		thread->parent_family = focus->threads[mains[thread->parent_upid]].selected &&
							parent->name_id != thread->name_id &&
							survey->subject != SUBJECT_MACHINE
						? parent->family
						: thread->parent_upid;
	}
	survey->name_count = names.count;
	return rc;
}

/*
 * Of two threads at a barrier, the slower ends each wait, as the slower of two stages does. But the
 * other has work before their first meeting, and neither has any after their last.
 */
static bool shares_rounds(const struct thread_facts *thread, const struct thread_facts *fed)
{
	const struct feeding *feeding = &thread->feeding[SAME_NAME];
	int64_t part_ns = fed->running_ns / MAX(feeding->count, 1) / ROUND_PARTS;

	return !thread->is_main && thread->creator == fed->creator && feeding->turns <= GREETINGS &&
	       fed->first_round_ns > part_ns &&
	       MAX(thread->last_active_ts, fed->last_active_ts) - feeding->last_ts < part_ns;
}

/* A worker wakes its runtime's helpers as it starts, and then goes on by itself. */
static bool only_greets_helpers(const struct survey *survey, const struct thread_facts *thread,
				const struct thread_facts *fed)
{
	return thread_works_in_one_piece(thread) &&
	       fed->running_ns < survey_life_ns(survey, fed) / MINOR_PARTS;
}

/*
 * Under an unfair lock, the others are woken in vain, and only now and then get a turn for the task
 * that they had taken. Those few pieces are most of their work, and as long as the holder's turns.
 */
static bool woke_in_vain(const struct thread_facts *thread, const struct thread_facts *fed)
{
	int64_t turn_ns = thread->running_ns / MAX(thread->ended[SAME_NAME].count, 1);
	int64_t turns = MAX(fed->waited[SAME_NAME].count / ROUND_PARTS, 2);

	return thread->creator == fed->creator && !thread_works_in_one_piece(thread) &&
	       turns * fed->usual_work_ns > fed->running_ns && 2 * fed->longest_work_ns > turn_ns &&
	       fed->longest_work_ns < 2 * turn_ns;
}

static enum pattern pattern_of(const struct survey *survey, const struct thread_facts *thread)
{
	const struct handoffs *ended = &thread->ended[SAME_NAME],
			      *waited = &thread->waited[SAME_NAME];
	const struct thread_facts *fed =
		&survey->threads[thread->feeding[SAME_NAME].last_utid ?: thread->last_handed];
	int64_t life_ns = survey_life_ns(survey, thread);

	if (thread->has_own_name || thread->barrier_waits >= REPEATED_WAKES)
		return PATTERN_PLAIN;
	/* Under an unfair lock the first holder never waits either, but it is done long before. */
	if (ended->count >= REPEATED_WAKES && waited->waited_ns < life_ns / PACE_PARTS &&
	    ended->waited_ns / PACE_LEAD >= waited->waited_ns &&
	    fed->last_active_ts - thread->last_active_ts < life_ns / PACE_PARTS &&
	    !shares_rounds(thread, fed) && !only_greets_helpers(survey, thread, fed) &&
	    !woke_in_vain(thread, fed))
		return PATTERN_PACER;
	if (!thread->is_main && thread->requests <= 1 &&
	    (survey->subject == SUBJECT_JOB || 2 * life_ns > focus_wall_ns(survey->focus)) &&
	    thread->running_ns < life_ns / HELPER_PARTS && !thread->ended[OTHER_NAME].count)
		return PATTERN_HELPER;
	return PATTERN_PLAIN;
}

/* Or the oldest ancestor, if its creator is not known. */
static uint32_t main_thread_of(const struct survey *survey, uint32_t utid)
{
	while (!survey->threads[utid].is_main && survey->threads[utid].creator)
		utid = survey->threads[utid].creator;
	return utid;
}

static uint64_t role_key(const struct survey *survey, uint32_t utid)
{
	const struct thread_facts *thread = &survey->threads[utid];
	uint32_t upid = survey->focus->threads[utid].upid;
	uint64_t key = (FNV_START ^ thread->name_id) * FNV_PRIME ^ pattern_of(survey, thread);

	if (thread->is_carrier && survey->subject != SUBJECT_JOB)
		return (FNV_START ^ upid) * FNV_PRIME * FNV_PRIME + 1;
	if (thread->is_carrier)
		return (FNV_START ^ survey->threads[main_thread_of(survey, utid)].name_id) *
			       FNV_PRIME * FNV_PRIME +
		       1;
	if (!thread->is_main && !thread->has_own_name)
		key = key * FNV_PRIME ^
		      survey->threads[thread->creator ?: thread->likely_creator].name_id;
	/* A service's pool is one process's threads, or the processes of one parent and its forks.
	 */
	if (survey->subject != SUBJECT_JOB) {
		bool is_alone = !thread->is_main || (survey->subject == SUBJECT_MACHINE &&
						     (!thread->parent_upid || !thread->requests));

		key = (key * FNV_PRIME ^ thread->trade) * FNV_PRIME ^
		      (is_alone ? 2 * (uint64_t)upid : 2 * (uint64_t)thread->parent_family + 1);
	}
	return key * FNV_PRIME;
}

struct role_sums {
	uint32_t upid, merged_into;
	bool keeps_house; /* the program waits for a collector, and it for the program, with no lock
			   */
	double life_ns, longest_life_ns, waited_ns, ended_ns;
	double busy_ns; /* running, or waiting for a device, once set up */
	int64_t waits, ends;
};

/* An unfair lock lets one side wait little. But unlike stages, its threads never run side by side.
 */
static bool takes_turns(const struct role_sums *role, double process_ns)
{
	double least_ns = MIN(role->waited_ns, role->ended_ns);

	/* One that only hands out tasks, and waits for each, holds nothing. */
	if (role->busy_ns * PACE_PARTS < MIN(role->ended_ns, role->longest_life_ns))
		return false;
	return !role->keeps_house && MIN(role->waits, role->ends) >= REPEATED_WAKES &&
	       (least_ns * TURN_PARTS >= role->life_ns ||
		(least_ns * PACE_PARTS >= role->longest_life_ns &&
		 process_ns < ALONE_CPUS * role->longest_life_ns));
}

static void merge_turn_takers(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) struct role_sums *roles = mem_new(survey->role_count + 1, sizeof(*roles));
	AUTO(mem) uint32_t *first_takers = mem_new(focus->upid_limit, sizeof(*first_takers));
	AUTO(mem) double *process_ns = mem_new(focus->upid_limit, sizeof(*process_ns));

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];
		struct role_sums *role = &roles[thread->role];

		role->upid = focus->threads[utid].upid;
		role->keeps_house = thread->keeps_house;
		role->life_ns += (double)survey_life_ns(survey, thread);
		role->longest_life_ns =
			MAX(role->longest_life_ns, (double)survey_life_ns(survey, thread));
		process_ns[role->upid] += (double)thread->running_ns;
		role->waited_ns += (double)thread->waited_in_process.waited_ns;
		role->ended_ns += (double)thread->ended_in_process.waited_ns;
		role->busy_ns += (double)(thread->running_ns + thread->prompt_waits.total_ns -
					  thread->setup_ns);
		role->waits += thread->waited_in_process.count;
		role->ends += thread->ended_in_process.count;
	}
	for (uint32_t role = 1; role <= survey->role_count; role++) {
		uint32_t *first = &first_takers[roles[role].upid];

		roles[role].merged_into = role;
		if (takes_turns(&roles[role], process_ns[roles[role].upid]))
			roles[role].merged_into = *first = *first ?: role;
	}
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		survey->threads[utid].role = roles[survey->threads[utid].role].merged_into;
}

/* A producer's last wait is for its consumer to empty their queue. At a barrier, none outlasts a
 * round. */
static bool awaits_drain(const struct thread_facts *thread, const struct thread_facts *peer,
			 int64_t rounds)
{
	int64_t round_ns = peer->running_ns / MAX(rounds, 1);

	return thread->longest_wait_ns > 2 * round_ns &&
	       llabs(thread->longest_wait_ts + thread->longest_wait_ns - peer->last_active_ts) <
		       round_ns;
}

/* As in OpenMP, whose main thread takes a share of each loop. */
static uint32_t team_of(const struct survey *survey, const struct thread_facts *thread)
{
	const struct thread_facts *peer = &survey->threads[thread->barrier_peer];
	int64_t rounds = thread->barrier_waits;

	if (survey->threads[thread->code_peer].role)
		return survey->threads[thread->code_peer].role;
	/* Of two threads, neither wakes several at once. */
	if (!peer->role && thread->is_main && thread->first_child) {
		peer = &survey->threads[thread->first_child];
		rounds = peer->is_main || peer->next_sibling ? 0 : thread->waited_in_process.count;
		rounds = peer->has_own_work || awaits_drain(thread, peer, rounds) ? 0 : rounds;
	}
	/* With much more CPU time than they have, it has a serial part, which is no share. */
	return rounds >= REPEATED_WAKES / 2 && peer->role &&
			       thread->running_ns - peer->running_ns <
				       peer->running_ns / SHARE_PARTS &&
			       thread->running_ns > peer->running_ns / PACE_PARTS
		       ? peer->role
		       : thread->role;
}

static void count_handoffs(struct survey *survey)
{
	AUTO(mem) int64_t *counts = mem_new(survey->role_count + 1, sizeof(*counts));

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		counts[thread->role] +=
			thread->waited[SAME_NAME].count * (thread->is_main ? PROCESS_WEIGHT : 1) +
			thread->waited_in_process.count;
	}
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		survey->threads[utid].handoffs = counts[survey->threads[utid].role];
}

static bool is_shut_out_by(const struct thread_facts *thread, const struct thread_facts *holder)
{
	if (holder->role != thread->role || holder->ended[SAME_NAME].count < REPEATED_WAKES)
		return false;
	/* Unlike a producer and its light consumer, the two swap their parts. */
	return woke_in_vain(holder, thread) ||
	       (MIN(thread->vain_wakes, holder->vain_wakes) >= REPEATED_WAKES &&
		2 * thread->vain_wakes > thread->requests);
}

/* A runtime's helpers may have the same name as the program's workers, but they take no share. */
static void find_minors(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(idmap) struct idmap busy = { 0 }; /* processes and their roles */

	for (int is_marking = 0; is_marking < 2; is_marking++) {
		for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
			struct thread_facts *thread = &survey->threads[utid];
			uint64_t key = (uint64_t)focus->threads[utid].upid << 32 | thread->role;
			int64_t life_ns = survey_life_ns(survey, thread);

			if (thread->is_main || thread->has_own_name)
				continue;
			if (!is_marking) {
				if (2 * thread->running_ns > life_ns)
					idmap_put(&busy, key, utid);
				continue;
			}

			uint32_t holder = idmap_get(&busy, key);

			if (!holder || thread->running_ns >= life_ns / MINOR_PARTS)
				continue;
			thread->is_shut_out = is_shut_out_by(thread, &survey->threads[holder]);
			thread->is_minor = !thread->is_shut_out;
		}
	}
}

/* A thread that was at a request as the recording began is like those that came for later ones. */
static void guess_creators(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(idmap) struct idmap creators = { 0 }; /* by process and name */

	for (uint32_t utid = focus->utid_limit; utid-- > focus->first_utid;) {
		struct thread_facts *thread = &survey->threads[utid];
		uint64_t key = (uint64_t)focus->threads[utid].upid << 32 | thread->name_id;

		if (thread->is_main || 2 * survey_life_ns(survey, thread) > focus_wall_ns(focus))
			continue;
		if (thread->creator)
			idmap_put(&creators, key, thread->creator);
		else
			thread->likely_creator = idmap_get(&creators, key);
	}
}

void roles_assign(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(idmap) struct idmap roles = { 0 };

	if (survey->subject == SUBJECT_SERVICE)
		guess_creators(survey);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (focus->threads[utid].selected && survey->threads[utid].end_ts)
			survey->threads[utid].role = number_of(&roles, role_key(survey, utid));
	survey->role_count = roles.count;
	if (survey->subject == SUBJECT_JOB) {
		merge_turn_takers(survey);
		find_minors(survey);
	}
	count_handoffs(survey);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		survey->threads[utid].team = team_of(survey, &survey->threads[utid]);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid],
				    *creator = &survey->threads[thread->creator];

		stages_find(survey, thread);
		thread->is_shut_out |=
			!thread->is_main &&
			is_shut_out_by(thread, &survey->threads[thread->usual_waker]);
		if (!thread->is_main || !thread->role || thread->role != creator->role)
			continue;
		creator->forks_like = true;
		creator->only_leads |= 2 * creator->running_ns < thread->running_ns;
	}
}
