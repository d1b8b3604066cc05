/* The parts of a survey. Each is in the file that its name begins with. */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "common/base/idmap.h"

/* Two threads may wake each other this often just to start and to end. */
#define GREETINGS 4

/* Reads what the tables say of each thread, and numbers the names. */
int roles_read_names(struct survey *survey, struct store *store, struct error *err);
void roles_assign(struct survey *survey);
/* Once its team and those of its neighbours are known. */
void stages_find(const struct survey *survey, struct thread_facts *thread);

/* After the roles. */
void attendants_find(struct survey *survey);
void script_polls_find(struct survey *survey);
void lock_helpers_find(struct survey *survey);

/* Finds the threads that were killed. */
void exits_settle(struct survey *survey);
void own_work_find(struct survey *survey);
/* After those two. */
void stop_flags_find(struct survey *survey);

/* The first comes before the walk, and the second after it. */
int subject_read(struct survey *survey, struct store *store, struct error *err);
void subject_settle(struct survey *survey);

/* After the rest, since it follows a path. */
int sequel_follow(struct survey *survey, struct store *store, struct error *err);

/* One child that follows another proves no limit. */
#define LEAST_SLOT_WAITS 2
/* With one slot the evidence is weaker than with several. */
#define LEAST_ONE_SLOT_WAITS 4

void executors_find(struct survey *survey);
/* An idle companion runs for less than this part of its life. */
#define COMPANION_PARTS 10
/* A copy of its parent that is mostly idle, such as one that feeds a job its input. */
bool reapers_is_idle_fork(const struct survey *survey, uint32_t utid);
/* Once the slots are known. */
void reapers_find(struct survey *survey);
/* Before the roles. */
void shared_locks_find(struct survey *survey);
void boots_find(struct survey *survey);
void storms_find(struct survey *survey);
void sharing_find(struct survey *survey);

/* Takes a parent's jobs in turn. `makers` maps their outputs to them. It cuts `cmdline` up. */
void inputs_find(struct survey *survey, uint32_t utid, char *cmdline, struct idmap *makers);
struct command_reader;
int jobservers_find(struct survey *survey, struct command_reader *reader);
/* The earliest that the job's slot may have been free. */
int64_t slots_freed_ts(const struct survey *survey, const struct thread_facts *job);
/* Unless it `takes_any`, it finds only those that leave CPUs idle. */
int process_pools_find(struct survey *survey, struct command_reader *commands, bool takes_any);
int slots_find(struct survey *survey, struct store *store, struct error *err);
int spins_find(struct survey *survey, struct store *store, struct error *err);
int pauses_find(struct survey *survey, struct store *store, struct error *err);
void trades_find(struct survey *survey);
