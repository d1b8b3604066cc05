/*
 * Version 6 has no index: its metadata is one run of sized pieces, and then a table of each CPU's
 * pages. As the run's length is not known, a growing prefix of the file is parsed until it fits.
 */
#include "common/tracefile/metadata.h"

#define FIRST_PREFIX_BYTES (2 << 20)
#define LABEL_BYTES 10
#define MAX_CLOCK_LIST_BYTES 256

struct named_table {
	uint64_t offset;
	const char *name;
};

static void forget_formats(struct tracefile *file)
{
	ARRAY_EACH(format, file->formats) {
		free(format->system);
		free(format->text);
	}
	file->formats.count = 0;
}

static bool label_is(struct slice label, const char *text)
{
	return slice_equals(slice_until_nul(label), text);
}

/* Finds the options, and leaves `in` after the label that follows them. */
static struct slice skip_options(struct cursor *in, struct slice *label)
{
	struct slice options = { in->at, 0 };

	*label = cursor_bytes(in, LABEL_BYTES);
	if (!label_is(*label, "options  "))
		return options;
	options.data = in->at;
	while (cursor_u16(in) != ID_OPTIONS)
		cursor_bytes(in, cursor_u32(in));
	options.size = in->at - options.data;
	*label = cursor_bytes(in, LABEL_BYTES);
	return options;
}

/* The list of clocks that follows a table of CPUs, if the file has the option that says so. */
static char *read_clock(const struct tracefile *file, uint64_t offset)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct extent extent = { offset, MIN(file->size - offset, MAX_CLOCK_LIST_BYTES) };
	struct error ignored;

	if (!file->clock || input_read(file, extent, "clock", &bytes, &ignored) < 0)
		return mem_string("");

	struct cursor in = input_cursor(file, &bytes);

	return metadata_clock_name(cursor_bytes(&in, cursor_u64(&in)));
}

/* The table at `offset` starts with its label. */
static int read_table(struct tracefile *file, uint32_t cpus, struct named_table table,
		      struct error *err)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct extent extent = { table.offset, LABEL_BYTES + cpus * 16ULL };
	int rc = input_read(file, extent, "list of CPUs", &bytes, err);

	if (rc < 0)
		return rc;

	struct cursor in = input_cursor(file, &bytes);
	struct slice label = cursor_bytes(&in, LABEL_BYTES);

	if (!label_is(label, "flyrecord"))
		return input_damaged(err, "list of CPUs");

	AUTO(mem) char *clock = read_clock(file, extent.offset + extent.size);
	int instance = metadata_add_instance(file, table.name, clock, err);

	if (instance < 0)
		return instance;
	for (uint32_t cpu = 0; cpu < cpus && rc == 0; cpu++) {
		struct tracefile_stream stream = { .instance = instance,
						   .cpu = cpu,
						   .page_size = file->page_size };

		stream.data.offset = cursor_u64(&in);
		stream.data.size = cursor_u64(&in);
		if (stream.data.size)
			rc = metadata_add_stream(file, &stream, err);
	}
	return rc;
}

static int read_tables(struct tracefile *file, uint32_t cpus, uint64_t top, struct slice options,
		       struct error *err)
{
	AUTO(array) ARRAY(struct named_table) tables = { 0 };
	struct cursor in = cursor_of(options, file->big_endian);
	int rc = metadata_check_cpu_count(cpus, err);

	file->cpu_count = cpus;
	*ARRAY_PUSH(tables) = (struct named_table){ top, "" };
	for (uint16_t id; (id = cursor_u16(&in)) != ID_OPTIONS;) {
		struct slice option = cursor_bytes(&in, cursor_u32(&in));
		struct cursor body = cursor_of(option, file->big_endian);
		struct named_table table = { .offset = cursor_u64(&body) };

		table.name = cursor_string(&body);
		if (id == ID_BUFFER && !body.overrun)
			*ARRAY_PUSH(tables) = table;
		metadata_parse_option(file, id, option);
	}
	for (size_t i = 0; i < tables.count && rc == 0; i++)
		rc = read_table(file, cpus, tables.items[i], err);
	return rc;
}

/* `prefix` starts at `offset`. Yields 1 if it is too short. */
static int parse_prefix(struct tracefile *file, uint64_t offset, const struct buffer *prefix,
			struct error *err)
{
	struct cursor in = input_cursor(file, prefix);
	int rc = metadata_parse_headers(file, &in, err);

	if (rc == 0)
		rc = metadata_parse_formats(file, "ftrace", &in, err);
	if (rc == 0)
		rc = metadata_parse_systems(file, &in, err);
	if (rc < 0)
		return rc;

	struct slice kallsyms = cursor_bytes(&in, cursor_u32(&in));

	cursor_bytes(&in, cursor_u32(&in)); /* printk formats */
	cursor_bytes(&in, cursor_u64(&in)); /* cmdlines */

	uint32_t cpus = cursor_u32(&in);
	struct slice label;
	struct slice options = skip_options(&in, &label);

	if (in.overrun)
		return 1;
	if (label_is(label, "latency  "))
		return metadata_refuse_latency(err);
	*ARRAY_PUSH(file->text_parts) = (struct tracefile_text_part){
		TRACEFILE_KALLSYMS,
		TEXT_PART_PLAIN,
		{ offset + (kallsyms.data - prefix->data), kallsyms.size },
	};
	return read_tables(file, cpus, offset + (label.data - prefix->data), options, err);
}

int version6_read(struct tracefile *file, uint64_t offset, struct error *err)
{
	AUTO(buffer) struct buffer prefix = { 0 };
	uint64_t available = file->size - offset;

	for (uint64_t want = FIRST_PREFIX_BYTES; want <= TRACEFILE_MAX_SECTION; want *= 2) {
		struct extent more = { offset + prefix.size, MIN(want, available) - prefix.size };
		int rc = input_read(file, more, "metadata", &prefix, err);

		if (rc == 0)
			rc = parse_prefix(file, offset, &prefix, err);
		if (rc <= 0)
			return rc;
		if (prefix.size == available)
			return input_cut(err, "metadata");
		forget_formats(file);
	}
	return input_too_large(err, "more than %d MB of metadata", TRACEFILE_MAX_SECTION_MB);
}
