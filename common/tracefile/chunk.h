/* A chunk is trace.dat's unit of compression: u32 packed size, u32 plain size, packed bytes. */
#pragma once

#include "common/base/error.h"
#include "common/tracefile/encoder.h"

struct tracefile_packer;

enum codec {
	CODEC_NONE,
	CODEC_ZSTD,
	CODEC_ZLIB,
};

/* Appends `plain` as a zstd chunk. */
int chunk_pack(struct tracefile_packer *packer, struct slice plain, struct encoder *out,
	       struct error *err);

/* A thread's decompression state. A zeroed one is ready; AUTO(unpacker) releases it. */
struct unpacker {
	struct ZSTD_DCtx_s *zstd;
};

void unpacker_cleanup(struct unpacker *unpacker);

/* Appends what `packed` holds. False, with `out` as it was, unless that is `plain_size` bytes. */
bool unpacker_run(struct unpacker *unpacker, enum codec codec, struct slice packed,
		  size_t plain_size, struct buffer *out);
