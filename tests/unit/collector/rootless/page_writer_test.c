/* libtraceevent's kbuffer, which trace-cmd reads with, is the judge of the pages. */
#include "collector/rootless/page_writer.h"

#include <kbuffer.h>

#include "common/tracefile/layout.h"
#include "tests/unit/suite.h"

#define RECORDS 5000

static void kbuffer_reads_back_every_record_and_time(void)
{
	struct kbuffer *reader = kbuffer_alloc(
		KBUFFER_LSIZE_8, HOST_IS_BIG_ENDIAN ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	struct page_writer writer = { 0 };
	int64_t times[RECORDS], ts = 1;
	uint64_t seed = 1;
	uint32_t seen = 0;

	for (uint32_t i = 0; i < RECORDS; i++) {
		uint32_t record[PAGE_WRITER_MAX_RECORD_BYTES / 4] = { i };

		/* Some pauses are too long for a record's header. */
		times[i] = ts += (int64_t)random_below(&seed, i % 100 ? 1000 : 1 << 29);
		page_writer_add(&writer, ts,
				(struct slice){ (char *)record, 4 * (1 + i % LENGTH_OF(record)) });
	}
	for (size_t at = 0; at < writer.pages.size; at += PAGE_WRITER_PAGE_BYTES) {
		unsigned long long found_ts;

		kbuffer_load_subbuffer(reader, writer.pages.data + at);
		for (uint32_t *record = kbuffer_read_event(reader, &found_ts);
		     record && seen < RECORDS;
		     record = kbuffer_next_event(reader, &found_ts), seen++) {
			ASSERT_INT(*record, seen);
			ASSERT_INT((int64_t)found_ts, times[seen]);
			ASSERT_INT(kbuffer_event_size(reader),
				   4 + 4 * seen % PAGE_WRITER_MAX_RECORD_BYTES);
		}
	}
	ASSERT_INT(seen, RECORDS);
	kbuffer_free(reader);
	buffer_cleanup(&writer.pages);
}

SUITE("page_writer", TEST(kbuffer_reads_back_every_record_and_time));
