#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <sys/mman.h>

#include "analyzer/derive/derive.h"
#include "analyzer/ingest/jsonl/writer.h"
#include "analyzer/load/load.h"
#include "analyzer/store/query.h"
#include "cli/database.h"
#include "common/base/mem.h"

/* A few bytes may unpack to any number of events. */
#define MAX_EVENTS 50000

const char fuzz_story[] =
	"{\"type\":\"task\",\"tid\":10,\"pid\":10,\"parent_pid\":1,\"name\":\"make\"}\n"
	"{\"type\":\"task\",\"tid\":20,\"pid\":20,\"parent_pid\":1,\"name\":\"a [b]\"}\n"
	"{\"ts\":1000,\"type\":\"switch\",\"next_tid\":10}\n"
	"{\"cpu\":1,\"type\":\"switch\",\"next_tid\":20}\n"
	"{\"ts\":\"1ms\",\"type\":\"mark\",\"text\":\"begin\"}\n"
	"{\"type\":\"fork\",\"child_tid\":11,\"name\":\"cc\"}\n"
	"{\"type\":\"wakeup_new\",\"target_tid\":11}\n"
	"{\"ts\":\"2ms\",\"type\":\"switch\",\"prev_state\":\"D\",\"next_tid\":11}\n"
	"{\"type\":\"exec\",\"path\":\"/bin/cc\"}\n"
	"{\"type\":\"argv\",\"pid\":11,\"arguments\":[\"cc\",\"main.c\"]}\n"
	"{\"type\":\"fork\",\"child_tid\":12,\"thread\":true,\"name\":\"pool\"}\n"
	"{\"type\":\"wakeup_new\",\"target_tid\":12}\n"
	"{\"type\":\"call_enter\",\"function\":\"parse\",\"stack_pointer\":96}\n"
	"{\"ts\":\"3ms\",\"cpu\":1,\"type\":\"lost\",\"count\":3}\n"
	"{\"ts\":\"4ms\",\"cpu\":1,\"type\":\"switch\",\"prev_tid\":0,\"next_tid\":12}\n"
	"{\"ts\":\"5ms\",\"type\":\"call_exit\",\"function\":\"parse\",\"stack_pointer\":96}\n"
	"{\"type\":\"mark\",\"text\":\"end\"}\n"
	"{\"type\":\"exit\"}\n"
	"{\"type\":\"waking\",\"target_tid\":10}\n"
	"{\"ts\":\"6ms\",\"type\":\"switch\",\"prev_state\":\"Z\",\"next_tid\":10}\n"
	"{\"ts\":\"9ms\",\"type\":\"switch\",\"next_tid\":0}\n";

void fuzz_fail(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, what);
	abort();
}

char *fuzz_take_line(struct slice *text)
{
	const char *end = memchr(text->data, '\n', text->size);
	size_t size = end ? (size_t)(end - text->data) : text->size;
	char *line = mem_copy(text->data, size);

	size += end != NULL;
	*text = (struct slice){ text->data + size, text->size - size };
	return line;
}

int fuzz_file(struct slice bytes)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	REQUIRE(fd >= 0 && pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
	return fd;
}

struct checked_source {
	struct source source;
	struct source *inner;
	struct buffer line;
	int64_t count, ts;
};

static int checked_next(struct source *source, const struct event **out, struct error *err)
{
	struct checked_source *checked = (struct checked_source *)source;
	int rc = checked->count++ < MAX_EVENTS ? source_next(checked->inner, out, err) : 0;

	if (rc <= 0)
		return rc;

	const struct event *event = *out;

	REQUIRE(event->type < EVENT_TYPE_COUNT);
	REQUIRE(event->cpu >= EVENT_NO_CPU && event->cpu < MAX_CPUS);
	if (event_type_is_timed(event->type)) {
		REQUIRE(event->ts >= checked->ts && event->ts <= 1LL << 62);
		checked->ts = event->ts;
	}
	/* This reads every byte that the event points to. */
	buffer_truncate(&checked->line, 0);
	jsonl_add_event(&checked->line, checked->count, event);
	return rc;
}

static double checked_progress(const struct source *source)
{
	return source_progress(((const struct checked_source *)source)->inner);
}

static void checked_source_cleanup(struct checked_source *checked)
{
	source_free(checked->inner);
	buffer_cleanup(&checked->line);
}

static int load_source(struct source *source, struct store *store, struct error *err)
{
	static const struct source_format format = { checked_next, checked_progress, NULL };
	AUTO(checked_source)
	struct checked_source checked = { .source.format = &format, .inner = source };

	return load_recording(store, &checked.source, &(struct load_options){ .name = "input" },
			      err);
}

int fuzz_load(int fd, struct store *store, struct error *err)
{
	struct source *source = NULL;
	int rc = source_open(fd, "input", &source, err);

	return rc < 0 ? rc : load_source(source, store, err);
}

int fuzz_query(struct store *store, const struct focus_request *request, struct error *err)
{
	int64_t ignored;
	int rc = focus_set(store, request, false, err);

	if (rc == 0)
		rc = derive_all(store, true, err);
	if (rc == 0)
		rc = query_number(store,
				  "SELECT (SELECT total(dur) FROM thread_state) + "
				  "(SELECT total(running_ns) FROM process_summary)",
				  &ignored, err);
	return rc;
}

void fuzz_trace(int fd)
{
	AUTO(store) struct store *store = NULL;
	struct source *source = NULL;
	struct error err = { 0 };
	int64_t negative = 0;
	int rc = source_open(fd, "input", &source, &err);

	if (rc == 0) {
		REQUIRE(database_create(NULL, &store, &err) == 0);
		rc = load_source(source, store, &err);
	}
	if (rc < 0) {
		/* -EIO is SQLite's word that we gave it something wrong. */
		if (!err.text[0] || rc == -EIO)
			fuzz_fail(err.text, __FILE__, __LINE__);
		return;
	}
	rc = fuzz_query(store, &(struct focus_request){ 0 }, &err);
	if (rc == -EFBIG)
		return;
	if (rc < 0 || query_number(store, "SELECT count(*) FROM thread_state WHERE dur < 0",
				   &negative, &err) < 0)
		fuzz_fail(err.text, __FILE__, __LINE__);
	REQUIRE(!negative);
}
