#include "common/tracefile/head.h"
#include "common/tracefile/metadata.h"
#include "tests/unit/common/bytes.h"

/* The data sections follow the head: a header of 16 bytes for each instance, then its streams. */
static void check_index(bool big_endian)
{
	AUTO(tracefile) struct tracefile *plan = mem_new(1, sizeof(*plan)), *file = NULL;
	AUTO(encoder) struct encoder out = { .big_endian = big_endian };
	const struct tracefile_stream streams[] = {
		{ .instance = 0, .cpu = 0, .page_size = 4096, .data.size = 100 },
		{ .instance = 0, .cpu = 3, .page_size = 4096, .data.size = 50 },
		{ .instance = 1, .cpu = 1, .page_size = 4096, .data.size = 7 },
	};
	const uint64_t offsets[] = { 16, 116, 182 };
	struct error err;

	plan->page_size = 4096;
	metadata_add_instance(plan, "", "boot", &err);
	metadata_add_instance(plan, "calls", "boot", &err);
	for (size_t i = 0; i < LENGTH_OF(streams); i++)
		metadata_add_stream(plan, &streams[i], &err);
	ASSERT_INT(head_encode(&(struct head){ .file = plan }, &out, &err), 0);

	AUTO(fd) int fd = memory_file(buffer_slice(&out.bytes));

	ASSERT_INT(tracefile_open(fd, &file, &err), 0);
	ASSERT_INT(file ? file->streams.count : 0, LENGTH_OF(streams));
	for (size_t i = 0; file && i < MIN(file->streams.count, LENGTH_OF(streams)); i++) {
		const struct tracefile_stream *stream = &file->streams.items[i];

		ASSERT_INT(stream->instance, streams[i].instance);
		ASSERT_INT(stream->cpu, streams[i].cpu);
		ASSERT_INT(stream->data.offset, out.bytes.size + offsets[i]);
		ASSERT_INT(stream->data.size, streams[i].data.size);
	}
}

static void the_head_alone_says_where_each_stream_lies(void)
{
	check_index(false);
	check_index(true);
}

SUITE("tracefile_head", TEST(the_head_alone_says_where_each_stream_lies));
