/* Packs changes into bytes, three to fifteen for each, and checks them as it unpacks them. */
#pragma once

#include "analyzer/model/timeline.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

typedef ARRAY(struct change) change_list;

/* The ranges of a recording's changes. Stored utids count from 1; `utid_base` is added to them. */
struct codec_limits {
	uint32_t utid_base, utid_limit, cpu_limit;
	int64_t start_ts, end_ts;
};

/* Appends the changes, in any order of time, with `utid_base` subtracted from their utids. */
void codec_encode(const struct change *changes, size_t count, uint32_t utid_base,
		  struct buffer *out);
/* Appends to `out`. False for damaged bytes. */
bool codec_decode(struct slice bytes, const struct codec_limits *limits, change_list *out);

/* Appends a patch, for the chunk that holds its position. */
void codec_encode_patch(const struct patch *patch, struct buffer *out);
/* Applies a chunk's patches, in the order that they were made. False for damaged bytes. */
bool codec_apply_patches(struct slice bytes, const struct codec_limits *limits, change_list *chunk);
