/*
 * A recording's raw samples in memory, with their stacks and objects. Everything that these
 * functions yield lasts until samples_free(). Text is valid UTF-8, and untrusted.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/ingest/event.h"
#include "analyzer/model/change.h"
#include "common/base/units.h"

/* The collector gives each wait of twice this length a sample of its own. */
#define ALWAYS_SAMPLED_WAIT_NS (80 * NS_PER_MS)

/* A switch is sampled this long before it happens, at most. */
#define SAMPLE_LEAD_NS (100 * NS_PER_US)

struct sample {
	int64_t ts;
	int64_t period_ns : 56; /* running: the CPU time that it stands for */
	bool is_blocked : 1, in_kernel : 1, is_pausing : 1;
	uint32_t stack_id, object_id; /* 0 for none */
	const char *call, *operation; /* or NULL; equal texts have equal pointers */
};

struct frame {
	const char *function;
	const char *module, *file; /* or NULL */
	int32_t line;		   /* or 0 */
	/* The same for one function of one module; from 1, below samples_function_limit(). */
	uint32_t function_id;
	bool is_inlined;
	bool is_runtime; /* of the C library or the language's runtime: see model/runtime.c */
};

/* False for NULL, and for an offset in a stripped file. */
static inline bool frame_has_name(const struct frame *frame)
{
	return frame && !strstr(frame->function, "+0x");
}

struct stack {
	const struct frame *const *frames; /* innermost first */
	uint32_t count;
	bool is_cut;
	/* The user's frame: the innermost that is not the runtime's. NULL if there is none. */
	const struct frame *user;
	/* The innermost, but for runtime code that was inlined. NULL if there is no frame. */
	const struct frame *leaf;
};

struct wait_object {
	enum wait_object_kind kind;
	const char *name; /* or NULL */
};

struct samples;

/* 1 if the focus's recording has any, or 0. */
int samples_exist(struct store *store, const struct focus *focus, struct error *err);

/*
 * Loads the samples of the focus's threads from `from_ts` to `to_ts`, and a thread's last earlier
 * one if that is blocked: its wait may still last. It costs nothing if the recording has none.
 */
int samples_load_between(struct store *store, const struct focus *focus, int64_t from_ts,
			 int64_t to_ts, struct samples **out, struct error *err);
/* The same, for the focus's window. */
int samples_load(struct store *store, const struct focus *focus, struct samples **out,
		 struct error *err);
void samples_free(struct samples *samples);
DEFINE_AUTO(samples)

/* How many were loaded. */
size_t samples_count(const struct samples *samples);
/* From 0, below samples_count(): for arrays with an item for each sample. */
size_t samples_index(const struct samples *samples, const struct sample *sample);

/* A thread's samples, in time order. */
const struct sample *samples_of(const struct samples *samples, uint32_t utid, size_t *count);
/* Those of them from `from_ts`, and before `to_ts`. */
const struct sample *samples_between(const struct samples *samples, uint32_t utid, int64_t from_ts,
				     int64_t to_ts, size_t *count);
/* The sample of the wait, if one was taken before `ts`; or NULL. The wait before it ended at
 * `woken_ts`. */
const struct sample *samples_of_wait(const struct samples *samples, const struct change *wait,
				     int64_t woken_ts, int64_t ts);

/* For 0, a stack with no frames, and an object of kind OBJECT_NONE. */
const struct stack *samples_stack(const struct samples *samples, uint32_t stack_id);
const struct wait_object *samples_object(const struct samples *samples, uint32_t object_id);
uint32_t samples_function_limit(const struct samples *samples);
