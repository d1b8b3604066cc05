/* Version 7 is a chain of option lists, whose options say where the other sections lie. */
#include "common/tracefile/metadata.h"

#define MAX_CODEC_HEADER_BYTES 256
#define MAX_OPTION_LISTS 4096

static int parse_metadata(struct tracefile *file, uint16_t id, struct cursor *in, struct error *err)
{
	if (id == ID_HEADERS)
		return metadata_parse_headers(file, in, err);
	if (id == ID_FTRACE_FORMATS)
		return metadata_parse_formats(file, "ftrace", in, err);
	return metadata_parse_systems(file, in, err);
}

static int read_metadata(struct tracefile *file, uint16_t id, uint64_t offset, struct error *err)
{
	const char *what = id == ID_HEADERS ? "page layout" : "event formats";
	AUTO(buffer) struct buffer body = { 0 };
	int rc = input_read_section(file, offset, id, what, &body, err);

	if (rc == 0)
		rc = metadata_count_bytes(file, body.size, err);
	if (rc < 0)
		return rc;

	struct cursor in = input_cursor(file, &body);

	rc = parse_metadata(file, id, &in, err);
	return rc == 0 && in.overrun ? input_damaged(err, what) : rc;
}

/* Whether the data section at `offset` is compressed. If it is cut off, it hardly matters. */
static bool data_is_packed(const struct tracefile *file, uint64_t offset)
{
	struct section section;
	struct error ignored;

	if (input_read_header(file, offset, "events", &section, &ignored) < 0)
		return file->codec != CODEC_NONE;
	return section.is_packed;
}

static int parse_buffer(struct tracefile *file, struct cursor *in, struct error *err)
{
	uint64_t offset = cursor_u64(in);
	const char *name = cursor_string(in);
	const char *clock = cursor_string(in);
	struct tracefile_stream stream = { .page_size = cursor_u32(in) };
	uint32_t cpus = cursor_u32(in);
	int rc = metadata_check_cpu_count(cpus, err);

	if (rc == 0)
		rc = metadata_add_instance(file, name, clock, err);
	if (rc < 0)
		return rc;
	stream.instance = rc;
	stream.is_packed = data_is_packed(file, offset);
	for (; cpus && !in->overrun && rc >= 0; cpus--) {
		stream.cpu = cursor_u32(in);
		stream.data.offset = cursor_u64(in);
		stream.data.size = cursor_u64(in);
		if (stream.data.size)
			rc = metadata_add_stream(file, &stream, err);
	}
	return in->overrun ? input_damaged(err, "list of CPUs") : MIN(rc, 0);
}

static int parse_percept(struct tracefile *file, struct cursor *in, struct error *err)
{
	file->format_version = cursor_u32(in);
	if (file->format_version > TRACEFILE_FORMAT_VERSION) {
		error_describe(err, false,
			       "it was recorded by a newer percept, in format %u; this one reads "
			       "up to format %d",
			       file->format_version, TRACEFILE_FORMAT_VERSION);
		return error_remedy(err, -ENOTSUP, "Upgrade percept to read it.");
	}
	file->is_spool = cursor_u32(in);
	file->records.offset = cursor_u64(in);
	file->records.size = cursor_u64(in);
	if (in->overrun || !file->format_version)
		return input_damaged(err, "options");
	return 0;
}

static int parse_option(struct tracefile *file, uint16_t id, struct slice option, struct error *err)
{
	struct cursor in = cursor_of(option, file->big_endian);

	switch (id) {
	case ID_HEADERS:
	case ID_FTRACE_FORMATS:
	case ID_EVENT_FORMATS:
		return option.size == 8 ? read_metadata(file, id, cursor_u64(&in), err) : 0;
	case ID_KALLSYMS:
		if (option.size == 8 && !file->text_parts.count)
			*ARRAY_PUSH(file->text_parts) = (struct tracefile_text_part){
				TRACEFILE_KALLSYMS, TEXT_PART_SECTION, { cursor_u64(&in), 0 }
			};
		return 0;
	case ID_BUFFER:
		return parse_buffer(file, &in, err);
	case ID_LATENCY:
		return metadata_refuse_latency(err);
	case ID_PERCEPT:
		return parse_percept(file, &in, err);
	default:
		metadata_parse_option(file, id, option);
		return 0;
	}
}

/* Reads the list at *offset, and replaces that with the next list's offset, or 0. */
static int read_options(struct tracefile *file, uint64_t *offset, struct error *err)
{
	AUTO(buffer) struct buffer body = { 0 };
	int rc = input_read_section(file, *offset, ID_OPTIONS, "index", &body, err);
	struct cursor in = input_cursor(file, &body);

	if (rc == 0)
		rc = metadata_count_bytes(file, body.size, err);
	while (rc == 0) {
		uint16_t id = cursor_u16(&in);
		struct slice option = cursor_bytes(&in, cursor_u32(&in));

		if (in.overrun || (id == ID_OPTIONS && option.size < 8))
			return input_damaged(err, "index");
		if (id == ID_OPTIONS) {
			*offset = load_u64(option.data, file->big_endian);
			break;
		}
		rc = parse_option(file, id, option, err);
	}
	return rc;
}

/* Reads the name of the compression, and replaces *offset with that of the first option list. */
static int read_codec(struct tracefile *file, uint64_t *offset, struct error *err)
{
	AUTO(buffer) struct buffer header = { 0 };
	struct extent extent = { *offset, MIN(file->size - *offset, MAX_CODEC_HEADER_BYTES) };
	int rc = input_read(file, extent, "header", &header, err);

	if (rc < 0)
		return rc;

	struct cursor in = input_cursor(file, &header);
	const char *name = cursor_string(&in);

	cursor_string(&in); /* the library's version */
	*offset = cursor_u64(&in);
	if (in.overrun)
		return input_cut(err, "header");
	if (strcmp(name, "zstd") == 0) {
		file->codec = CODEC_ZSTD;
	} else if (strcmp(name, "zlib") == 0) {
		file->codec = CODEC_ZLIB;
	} else if (strcmp(name, "none") != 0) {
		error_describe(err, false,
			       "it is compressed with \"%s\", which percept cannot read", name);
		return error_remedy(
			err, -ENOTSUP,
			"Convert it: trace-cmd convert --compression zstd -i FILE -o NEW");
	}
	return 0;
}

int version7_read(struct tracefile *file, uint64_t offset, struct error *err)
{
	int rc = read_codec(file, &offset, err);

	for (unsigned lists = 0; rc == 0 && offset; lists++) {
		uint64_t previous = offset;

		rc = read_options(file, &offset, err);
		if (rc == 0 && (offset == previous || lists == MAX_OPTION_LISTS))
			return input_damaged(err, "index");
	}
	if (rc < 0)
		return rc;
	/* trace-cmd links the list of CPUs into the chain last of all. */
	if (!file->instances.count)
		return input_cut(err, "index");
	return file->format_version ? records_read(file, err) : 0;
}
