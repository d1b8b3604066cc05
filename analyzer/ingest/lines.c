#include "analyzer/ingest/lines.h"

#define SAMPLE_BYTES 4096

static void skip(struct lines *lines, size_t size)
{
	stream_skip(lines->stream, size);
	lines->waiting.data += size;
	lines->waiting.size -= size;
	lines->bytes += size;
}

static int choose_ending(struct lines *lines, struct error *err)
{
	struct slice *head = &lines->waiting;
	int rc = stream_peek(lines->stream, SAMPLE_BYTES, head, err);

	if (rc < 0)
		return rc;
	bool only_cr =
		!memchr(head->data, '\n', head->size) && memchr(head->data, '\r', head->size);

	lines->ending = only_cr ? '\r' : '\n';
	return 0;
}

/* Reads on until a whole line is waiting, or more than the limit. *size is without the ending. */
static int find_ending(struct lines *lines, size_t *size, struct error *err)
{
	struct slice *waiting = &lines->waiting;

	for (size_t searched = 0;;) {
		const char *end =
			memchr(waiting->data + searched, lines->ending, waiting->size - searched);

		*size = searched = end ? (size_t)(end - waiting->data) : waiting->size;
		if (end || searched > lines->max_bytes)
			return 0;
		int rc = stream_peek(lines->stream, searched + 1, waiting, err);

		if (rc < 0 || waiting->size == searched)
			return rc;
	}
}

/* This waits until the next line is wanted, so that an endless line can be refused at once. */
static int skip_rest_of_line(struct lines *lines, struct error *err)
{
	for (;;) {
		size_t size;
		int rc = find_ending(lines, &size, err);

		if (rc < 0)
			return rc;
		bool found = size < lines->waiting.size;

		skip(lines, size + found);
		if (found || !size)
			return 0;
	}
}

int lines_next(struct lines *lines, struct slice *out, struct error *err)
{
	size_t size;
	int rc = 0;

	if (unlikely(!lines->ending))
		rc = choose_ending(lines, err);
	else if (unlikely(lines->too_long))
		rc = skip_rest_of_line(lines, err);
	if (rc < 0)
		return rc;
	rc = find_ending(lines, &size, err);
	if (rc < 0 || !lines->waiting.size)
		return rc;
	lines->number++;
	lines->too_long = size > lines->max_bytes;
	*out = (struct slice){ lines->waiting.data, MIN(size, lines->max_bytes) };
	skip(lines, out->size + (!lines->too_long && size < lines->waiting.size));
	while (out->size && out->data[out->size - 1] == '\r')
		out->size--;
	if (unlikely(slice_starts_with(*out, LINES_BYTE_ORDER_MARK)))
		*out = (struct slice){ out->data + 3, out->size - 3 };
	return 1;
}
