/* Prints a trace's events as JSON Lines, with no model in between. With -q it only reads them. */
#include <fcntl.h>
#include <stdio.h>

#include "analyzer/ingest/jsonl/writer.h"
#include "analyzer/ingest/source.h"

static int print_events(const char *path, bool quiet, struct error *err)
{
	AUTO(fd) int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
	AUTO(source) struct source *source = NULL;
	AUTO(buffer) struct buffer line = { 0 };
	const struct event *event;

	if (fd < 0)
		return error_errno(err, "cannot open %s", path);
	int rc = source_open(fd, path, &source, err);

	for (int64_t sequence = 0; rc >= 0 && (rc = source_next(source, &event, err)) > 0;) {
		if (quiet)
			continue;
		buffer_truncate(&line, 0);
		jsonl_add_event(&line, sequence++, event);
		fputs(buffer_text(&line), stdout);
	}
	return rc;
}

int main(int argc, char **argv)
{
	struct error err = { 0 };

	if (argc < 2) {
		fputs("usage: events [-q] FILE\n", stderr);
		return 2;
	}
	if (print_events(argv[argc - 1], strcmp(argv[1], "-q") == 0, &err) == 0)
		return 0;
	fprintf(stderr, "%s\n%s\n", err.text, err.remedy);
	return 1;
}
