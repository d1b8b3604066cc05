#include "tests/unit/story.h"

#include <err.h>
#include <sys/mman.h>

#include "analyzer/load/load.h"
#include "analyzer/store/query.h"
#include "cli/database.h"
#include "common/base/buffer.h"
#include "common/base/mem.h"

static int open_text(const char *lines)
{
	AUTO(mem) char *text = mem_string(lines);
	int fd = memfd_create("story", 0);

	for (char *at = text; (at = strchr(at, '\''));)
		*at = '"';
	if (pwrite(fd, text, strlen(text), 0) < 0)
		err(1, "cannot write a story");
	return fd;
}

struct story_source story_open(const char *lines)
{
	struct story_source story = { .fd = open_text(lines) };
	struct error error;

	if (source_open(story.fd, "story", &story.source, &error) < 0)
		errx(1, "%s", error.text);
	return story;
}

void story_source_cleanup(struct story_source *story)
{
	source_free(story->source);
	fd_cleanup(&story->fd);
}

struct store *story_add(struct store *store, const char *lines)
{
	AUTO(story_source) struct story_source story = story_open(lines);
	struct error error;

	if ((!store && database_create(NULL, &store, &error) < 0) ||
	    load_recording(store, story.source, &(struct load_options){ .name = "story" }, &error) <
		    0)
		errx(1, "%s", error.text);
	return store;
}

struct store *story_load(const char *lines, const struct focus_request *request)
{
	struct store *store = story_add(NULL, lines);
	struct error error;

	if (focus_set(store, request ? request : &(struct focus_request){ 0 }, true, &error) < 0)
		errx(1, "%s", error.text);
	return store;
}

void assert_rows(struct store *store, const char *sql, const char *expected, const char *file,
		 int line)
{
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer rows = { 0 };
	struct error error;
	int rc = query_open(store, sql, &query, &error);

	while (rc >= 0 && (rc = query_next(query, &error)) > 0)
		for (int i = 0; i < query_column_count(query); i++)
			buffer_printf(&rows, "%s%s",
				      i		  ? "|"
				      : rows.size ? " "
						  : "",
				      query_is_null(query, i) ? "-" : query_text(query, i));
	assert_text(rc < 0 ? error.text : buffer_text(&rows), expected, sql, file, line);
}
