/*
 * A switch's prev_state, which text gives in three notations and kernels number in four ways:
 *
 *   - the kernel's letters, "D|K" or "R+";
 *   - a number, in the layout before Linux 4.14 or the one since;
 *   - the letters of trace-cmd's short form, which until lately named the bits by the old layout
 *     whatever the kernel, and which leave out the bit for preemption.
 *
 * Some kernels from 4.14 to 4.19 also store an index or a shifted bit where their own format
 * expects a bit. Text names neither its kernel nor its layout, so each switch is first observed
 * for evidence and is decoded later, when those that follow it have been observed too.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/buffer.h"

/* What the switches so far show about the kernel. It starts as zero. */
struct state_evidence {
	bool old_layout, new_layout;
	bool has_new_letters; /* the short form follows the kernel's format */
	bool unshifted, shifted, indexed;
	int64_t decoded;
	int64_t decoded_too_early; /* before the kernel's fault showed */
};

/* Packs the state, as it is written, into *code for the next two functions. */
bool state_parse(struct slice text, bool short_form, uint32_t *code);
void state_observe(struct state_evidence *evidence, uint32_t code, const struct event *event);
enum task_state state_decode(struct state_evidence *evidence, uint32_t code,
			     const struct event *event);
/* True, with a warning appended to `text`, if the kernel's states had to be corrected. */
bool state_report(const struct state_evidence *evidence, struct buffer *text);
