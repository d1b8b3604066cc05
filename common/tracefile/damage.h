/*
 * Damage among a recording's records, which the reader skips. The skipped bytes cannot be trusted
 * to say whose pages they held, so every CPU gets a loss of events at that place. On a CPU that
 * lost nothing, the gap is only as long as the time between two of its events.
 */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"

struct tracefile;

struct damage {
	uint64_t places, bytes;
	int64_t sound_ns; /* how much of the recording is known to lie before the first place */
};

/* Appends a ring-buffer page that has no events, and the kernel's flag for lost ones. */
void damage_add_loss_page(const struct tracefile *file, struct buffer *out);
/* Says what was lost, for a warning. The caller frees it. */
char *damage_describe(const struct damage *damage);
