/* Reads the changes of database formats 1 to 4. */
#pragma once

#include "analyzer/timeline/codec.h"

/* Their first byte is at least this. */
#define SLOT_CODEC_SLOTS 128

/* As codec_decode(). */
bool slot_codec_decode(struct slice bytes, const struct codec_limits *limits, change_list *out);
