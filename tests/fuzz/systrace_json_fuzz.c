/* JSON traces. The text that comes out must not depend on where the reads of the file end. */
#include "analyzer/ingest/source.h"
#include "analyzer/ingest/text/systrace_json.h"
#include "tests/fuzz/harness.h"

static void read_in_steps(struct slice file, size_t step, struct buffer *text)
{
	struct systrace_json json = { 0 };

	while (file.size) {
		struct slice in = { file.data, MIN(file.size, step) };

		buffer_commit(text,
			      systrace_json_read(&json, &in, buffer_reserve(text, step), step));
		REQUIRE(in.data > file.data);
		file = (struct slice){ in.data, file.size - (in.data - file.data) };
	}
}

/* The text target takes such events on, through a load and the queries. */
static void read_events(int fd)
{
	AUTO(source) struct source *source = NULL;
	const struct event *event;
	struct error err = { 0 };
	int rc = source_open(fd, "input", &source, &err);

	while (source && (rc = source_next(source, &event, &err)) > 0)
		REQUIRE(event->type < EVENT_TYPE_COUNT);
	REQUIRE(rc == 0 || err.text[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice file = { (const char *)data, size };
	AUTO(buffer) struct buffer whole = { 0 };
	AUTO(buffer) struct buffer pieces = { 0 };
	AUTO(fd) int fd = fuzz_file(file);

	read_in_steps(file, size + SYSTRACE_JSON_NEEDS, &whole);
	read_in_steps(file, SYSTRACE_JSON_NEEDS, &pieces);
	REQUIRE(whole.size == pieces.size &&
		memcmp(buffer_text(&whole), buffer_text(&pieces), whole.size) == 0);
	read_events(fd);
	return 0;
}
