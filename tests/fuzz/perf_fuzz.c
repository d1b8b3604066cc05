/*
 * A whole perf.data, as far as its events. Going on to a database would make each run fifty times
 * as slow, and jsonl_fuzz.c takes any events that far.
 */
#include "analyzer/ingest/jsonl/writer.h"
#include "analyzer/ingest/source.h"
#include "common/base/cpulist.h"
#include "tests/fuzz/harness.h"

/* A few bytes may unpack to any number of events. */
#define MAX_EVENTS 50000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(fd) int fd = fuzz_file((struct slice){ (const char *)data, size });
	AUTO(source) struct source *source = NULL;
	AUTO(buffer) struct buffer line = { 0 };
	struct error err = { 0 };
	const struct event *event;
	int rc = source_open(fd, "input", &source, &err);

	for (int64_t count = 0, ts = 0;
	     rc >= 0 && count < MAX_EVENTS && (rc = source_next(source, &event, &err)) > 0;
	     count++) {
		REQUIRE(event->type < EVENT_TYPE_COUNT);
		REQUIRE(event->cpu >= EVENT_NO_CPU && event->cpu < MAX_CPUS);
		if (event_type_is_timed(event->type)) {
			REQUIRE(event->ts >= ts && event->ts <= 1LL << 62);
			ts = event->ts;
		}
		/* This reads every byte that the event points to. */
		buffer_truncate(&line, 0);
		jsonl_add_event(&line, count, event);
	}
	REQUIRE(rc >= 0 || err.text[0]);
	return 0;
}
