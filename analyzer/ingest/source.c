#include "analyzer/ingest/source.h"

#include "analyzer/ingest/dat/source.h"
#include "analyzer/ingest/jsonl/source.h"
#include "analyzer/ingest/perfetto/source.h"
#include "analyzer/ingest/text/source.h"
#include "common/base/mem.h"

#define HEAD_BYTES 65536
/* Enough for UTF-16 in gzip in zstd; a file that unpacks to itself stops here. */
#define MAX_WRAPPERS 3

#define MAGIC(text)                    \
	{                              \
		text, sizeof(text) - 1 \
	}

/* Files that are often mistaken for a trace that can be read. */
static const struct unsupported_format {
	struct slice magic;
	const char *what, *remedy;
} unsupported[] = {
	{ MAGIC("PERFILE2"), "a perf.data", NULL },
	{ MAGIC("2ELIFREP"), "a perf.data", NULL },
	{ MAGIC("\xfd"
		"7zXZ\0"),
	  "compressed with xz", "Unpack it first: xz -dk FILE" },
	{ MAGIC("BZh91AY"), "compressed with bzip2", "Unpack it first: bzip2 -dk FILE" },
	{ MAGIC("\x04\x22\x4d\x18"), "compressed with lz4", "Unpack it first: lz4 -d FILE" },
	{ MAGIC("PK\3\4"), "a zip archive", "Take the trace out of it first: unzip FILE" },
	{ MAGIC("SQLite format 3\0"), "a database, not a trace",
	  "Give the recording itself, or a database that is neither compressed nor piped." },
	{ MAGIC("\177ELF"), "a program, not a trace", "To record it: percept run -- PROGRAM" },
};

/* A trace.dat that came packed or through a pipe, and so is read from a copy. */
struct copied_source {
	struct source source;
	struct source *inner;
	int fd;
};

static int copied_next(struct source *source, const struct event **out, struct error *err)
{
	return source_next_run(((struct copied_source *)source)->inner, out, err);
}

static double copied_progress(const struct source *source)
{
	return source_progress(((const struct copied_source *)source)->inner);
}

static void copied_free(struct source *source)
{
	struct copied_source *copied = (struct copied_source *)source;

	source_free(copied->inner);
	fd_cleanup(&copied->fd);
	free(copied);
}

static int open_copy(struct stream *stream, const char *name, struct source **out,
		     struct error *err)
{
	static const struct source_format format = { copied_next, copied_progress, copied_free };
	struct copied_source *copied = mem_new(1, sizeof(*copied));
	AUTO(source) struct source *source = &copied->source;

	copied->source.format = &format;
	copied->fd = stream_save(stream, err);
	if (copied->fd < 0)
		return error_wrap(err, copied->fd, "cannot read %s", name);
	int rc = dat_source_open(copied->fd, name, &copied->inner, err);

	if (rc < 0)
		return rc;
	*out = MOVE(source);
	return 0;
}

static int refuse_unsupported(struct slice head, const char *name, struct error *err)
{
	for (const struct unsupported_format *s = unsupported;
	     s < unsupported + LENGTH_OF(unsupported); s++) {
		if (head.size < s->magic.size ||
		    memcmp(head.data, s->magic.data, s->magic.size) != 0)
			continue;
		error_describe(err, false, "%s is %s", name, s->what);
		if (s->remedy)
			return error_remedy(err, -EBADMSG, "%s", s->remedy);
		const char *quote = strpbrk(name, " \t\"$&();<>|*?") ? "'" : "";

		return error_remedy(err, -EBADMSG,
				    "Convert it to text, and give percept that: perf script --ns "
				    "--header --show-lost-events -F +pid -i %s%s%s >perf.txt",
				    quote, name, quote);
	}
	if (head.size > 262 && memcmp(head.data + 257, "ustar", 5) == 0) {
		error_describe(err, false, "%s is a tar archive", name);
		return error_remedy(err, -EBADMSG, "Take the trace out of it first: tar -xf FILE");
	}
	if (head.size)
		return 0;
	error_describe(err, false, "%s is empty", name);
	return error_remedy(err, -ENODATA,
			    "Copy it again, or record one with `percept run -- COMMAND`.");
}

/* Takes off each wrapper in turn. Returns how many there were. */
static int unwrap(struct stream **stream, struct slice *head, struct error *err)
{
	for (int count = 0; count <= MAX_WRAPPERS; count++) {
		int rc = stream_peek(*stream, HEAD_BYTES, head, err);

		if (rc < 0)
			return rc;
		enum wrapper wrapper = stream_wrapper(*head);

		if (wrapper == WRAPPER_NONE)
			return count;
		*stream = stream_unwrap(*stream, wrapper);
	}
	error_describe(err, false, "it is packed more than %d times over", MAX_WRAPPERS);
	return error_remedy(err, -EBADMSG, "Unpack it first.");
}

int source_open(int fd, const char *name, struct source **out, struct error *err)
{
	bool seekable = lseek(fd, 0, SEEK_CUR) == 0;
	AUTO(stream) struct stream *stream = stream_new(fd);
	struct slice head;
	int wrappers = unwrap(&stream, &head, err);

	if (wrappers < 0)
		return error_wrap(err, wrappers, "cannot read %s", name);
	if (dat_source_detect(head)) {
		if (!wrappers && seekable && lseek(fd, 0, SEEK_SET) == 0)
			return dat_source_open(fd, name, out, err);
		return open_copy(stream, name, out, err);
	}
	int rc = refuse_unsupported(head, name, err);

	if (rc < 0)
		return rc;
	if (perfetto_source_detect(head))
		return perfetto_source_open(stream, name, out, err);
	if (jsonl_source_detect(head))
		return jsonl_source_open(MOVE(stream), name, out, err);
	return text_source_open(MOVE(stream), name, out, err);
}
