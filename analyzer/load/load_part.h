/*
 * A load part fills tables of schema/tables/, from events or from the finished model. Each is a
 * file in parts/, and load.c lists them.
 */
#pragma once

#include "analyzer/model/cgroups.h"
#include "analyzer/store/store.h"

#define EVENT_BIT(type) (1ULL << (type))

/* One recording being loaded. */
struct load;

struct store *load_store(const struct load *load);
int64_t load_recording_id(const struct load *load);
/* The thread that has this tid now, or 0. */
uint32_t load_utid(const struct load *load, int32_t tid);
/* The model, as it stands after the current event. */
const struct model *load_model(const struct load *load);
/* Whether the current event is within the recording: not before its start, nor after its stop. */
bool load_is_recording(const struct load *load);
/* The database's numbers for the model's threads and processes. 0 stays 0. */
uint32_t load_stored_utid(const struct load *load, uint32_t utid);
uint32_t load_stored_upid(const struct load *load, uint32_t upid);
uint32_t load_stored_cgroup_id(const struct load *load, uint32_t cgroup);
/* The threads' cgroups, which parts/cgroups.c follows. */
struct cgroups *load_cgroups(struct load *load);
/* The cgroup_id that the process's main thread had last, or 0. Call it from finish(). */
uint32_t load_process_cgroup_id(const struct load *load, uint32_t upid);
const char *load_file_name(const struct load *load);

struct load_part {
	uint64_t events; /* the EVENT_BIT of each type that it wants */
	size_t size;	 /* of the zeroed state that the functions share */
	void (*begin)(void *state, struct load *load);
	/* After the model has taken the event. */
	void (*event)(void *state, struct load *load, const struct event *event);
	int (*finish)(void *state, struct load *load, struct error *err);
	/* Releases what the state holds, finished or not. */
	void (*cleanup)(void *state);
};

extern const struct load_part activity_load_part;
extern const struct load_part allocations_load_part;
extern const struct load_part calls_load_part;
extern const struct load_part cgroups_load_part;
extern const struct load_part counters_load_part;
extern const struct load_part late_timers_load_part;
extern const struct load_part markers_load_part;
extern const struct load_part recording_load_part;
extern const struct load_part samples_load_part;
extern const struct load_part tasks_load_part;
extern const struct load_part thefts_load_part;
