/*
 * A load part fills tables of schema/tables/ from events that the timeline does not keep. It is a
 * file that defines `const struct load_part NAME_load_part = {`; the build finds it.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "analyzer/store/store.h"

#define EVENT_BIT(type) (1ULL << (type))

/* One recording being loaded. */
struct load;
struct model;

struct store *load_store(const struct load *load);
int64_t load_recording_id(const struct load *load);
/* The thread that has this tid now, or 0. */
uint32_t load_utid(const struct load *load, int32_t tid);
/* The model, as it stands after the event in hand. */
const struct model *load_model(const struct load *load);
/* Adds a sentence to the table warning. */
PRINTF_LIKE(2) void load_warn(struct load *load, const char *format, ...);
/* Whether the event in hand is within the recording: not before its start, nor after its stop. */
bool load_is_recording(const struct load *load);
/* The recording's ends. They are final only in finish(). */
int64_t load_start_ts(const struct load *load);
int64_t load_end_ts(const struct load *load);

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
