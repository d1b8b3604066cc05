#include "common/tracefile/chunk.h"

#include <zlib.h>
#include <zstd.h>

#include "common/base/mem.h"
#include "common/tracefile/writer.h"

/* The collector pays for compression while it records, and higher levels gain little. */
#define ZSTD_LEVEL 1
/*
 * Events repeat those just before them. In a large batch, a table that fits in the first-level
 * cache and longer matches therefore take a tenth less time or more, for about the same size.
 */
#define LARGE_BATCH_BYTES (64 << 10)
#define LARGE_BATCH_HASH_LOG 12
#define LARGE_BATCH_LEAST_MATCH 7

struct tracefile_packer {
	ZSTD_CCtx *zstd;
	struct encoder chunk;
};

struct tracefile_packer *tracefile_packer_new(void)
{
	struct tracefile_packer *packer = mem_new(1, sizeof(*packer));

	packer->chunk.big_endian = HOST_IS_BIG_ENDIAN;
	packer->zstd = ZSTD_createCCtx();
	if (packer->zstd) {
		ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
		/* A finished file has no other guard against a changed byte in its pages. */
		ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	}
	return packer;
}

void tracefile_packer_free(struct tracefile_packer *packer)
{
	if (!packer)
		return;
	ZSTD_freeCCtx(packer->zstd);
	encoder_cleanup(&packer->chunk);
	free(packer);
}

static int pack(struct tracefile_packer *packer, struct slice plain, bool is_large_batch,
		struct encoder *out, struct error *err)
{
	size_t room = ZSTD_compressBound(plain.size);

	if (!packer->zstd)
		return error_set(err, -ENOMEM, "cannot compress: out of memory");
	if (plain.size > TRACEFILE_MAX_SECTION)
		return error_set(err, -EFBIG, "cannot store more than %d MB in one piece",
				 TRACEFILE_MAX_SECTION_MB);
	/* 0 is the level's own choice. */
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_hashLog,
			       is_large_batch ? LARGE_BATCH_HASH_LOG : 0);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_minMatch,
			       is_large_batch ? LARGE_BATCH_LEAST_MATCH : 0);

	char *chunk = buffer_reserve(&out->bytes, CHUNK_HEADER_BYTES + room);
	size_t size = ZSTD_compress2(packer->zstd, chunk + CHUNK_HEADER_BYTES, room, plain.data,
				     plain.size);

	if (ZSTD_isError(size))
		return error_set(err, -EIO, "cannot compress: %s", ZSTD_getErrorName(size));
	store_number(chunk, size, 4, out->big_endian);
	store_number(chunk + 4, plain.size, 4, out->big_endian);
	buffer_commit(&out->bytes, CHUNK_HEADER_BYTES + size);
	return 0;
}

int chunk_pack(struct tracefile_packer *packer, struct slice plain, struct encoder *out,
	       struct error *err)
{
	return pack(packer, plain, false, out, err);
}

int tracefile_pack(struct tracefile_packer *packer, struct slice pages, struct slice *chunk,
		   struct error *err)
{
	buffer_truncate(&packer->chunk.bytes, 0);
	int rc = pack(packer, pages, pages.size >= LARGE_BATCH_BYTES, &packer->chunk, err);

	*chunk = buffer_slice(&packer->chunk.bytes);
	return rc;
}

void unpacker_cleanup(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	unpacker->zstd = NULL;
}

bool unpacker_run(struct unpacker *unpacker, enum codec codec, struct slice packed,
		  size_t plain_size, struct buffer *out)
{
	char *plain = buffer_reserve(out, plain_size);
	bool whole = false;

	if (codec == CODEC_ZSTD) {
		if (!unpacker->zstd)
			unpacker->zstd = ZSTD_createDCtx();
		whole = unpacker->zstd &&
			ZSTD_decompressDCtx(unpacker->zstd, plain, plain_size, packed.data,
					    packed.size) == plain_size;
	} else if (codec == CODEC_ZLIB) {
		uLongf size = plain_size;

		whole = uncompress((Bytef *)plain, &size, (const Bytef *)packed.data,
				   packed.size) == Z_OK &&
			size == plain_size;
	}
	buffer_commit(out, whole ? plain_size : 0);
	return whole;
}
