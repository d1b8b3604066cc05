#include "collector/rootless/page_writer.h"

#include <assert.h>
#include <stddef.h>

#define DELTA_BITS 27

struct page_head {
	uint64_t ts, used;
};

struct record_head {
	uint32_t words : 32 - DELTA_BITS;
	uint32_t delta_ns : DELTA_BITS;
};

#define ROOM_BYTES (PAGE_WRITER_PAGE_BYTES - sizeof(struct page_head))

struct tracefile_header page_writer_header(uint32_t cpu_count)
{
	return (struct tracefile_header){
		.page_size = PAGE_WRITER_PAGE_BYTES,
		.cpu_count = cpu_count,
		.clock = "mono",
		.header_page = slice_of("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
					"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
					"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
					"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n"),
		.header_event = slice_of("# compressed entry header\n"
					 "\ttype_len    :    5 bits\n"
					 "\ttime_delta  :   27 bits\n"),
	};
}

static void begin_page(struct page_writer *writer, int64_t ts)
{
	static const char zeros[ROOM_BYTES];

	buffer_add(&writer->pages, &(struct page_head){ .ts = (uint64_t)ts },
		   sizeof(struct page_head));
	buffer_add(&writer->pages, zeros, sizeof(zeros));
	writer->used = 0;
	writer->last_ts = ts;
}

void page_writer_add(struct page_writer *writer, int64_t ts, struct slice record)
{
	size_t size = sizeof(struct record_head) + record.size;

	assert(record.size % 4 == 0 && record.size <= PAGE_WRITER_MAX_RECORD_BYTES);
	ts = MAX(ts, writer->last_ts);
	/* After a long pause a new page carries the time, as its padding packs to almost nothing.
	 */
	if (!writer->pages.size || writer->used + size > ROOM_BYTES ||
	    (ts - writer->last_ts) >> DELTA_BITS)
		begin_page(writer, ts);

	const struct record_head head = { record.size / 4, ts - writer->last_ts };
	char *page = writer->pages.data + writer->pages.size - PAGE_WRITER_PAGE_BYTES;
	char *at = page + sizeof(struct page_head) + writer->used;

	memcpy(at, &head, sizeof(head));
	memcpy(at + sizeof(head), record.data, record.size);
	writer->used += size;
	writer->last_ts = ts;
	memcpy(page + offsetof(struct page_head, used), &writer->used, sizeof(writer->used));
}
