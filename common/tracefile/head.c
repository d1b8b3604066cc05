#include "common/tracefile/head.h"

#include <zstd.h>

#define FTRACE_SYSTEM "ftrace"

/* What the index points to. */
struct places {
	struct {
		uint16_t id;
		uint64_t offset;
	} sections[5];
	size_t section_count;
	uint64_t empty_data; /* for an instance with no streams */
	uint64_t records;
};

static bool has_system(const struct tracefile_format *format, const char *system)
{
	return strcmp(format->system, system) == 0;
}

static void encode_formats(const struct tracefile *file, const char *system, struct encoder *out)
{
	uint32_t count = 0;

	ARRAY_EACH(format, file->formats)
		count += has_system(format, system);
	encoder_number(out, count, 4);
	ARRAY_EACH(format, file->formats)
		if (has_system(format, system))
			encoder_sized(out, slice_of(format->text), 8);
}

static void encode_systems(const struct tracefile *file, struct encoder *out)
{
	AUTO(array) ARRAY(const char *) systems = { 0 };

	ARRAY_EACH(format, file->formats) {
		bool seen = has_system(format, FTRACE_SYSTEM);

		ARRAY_EACH(system, systems)
			seen |= has_system(format, *system);
		if (!seen)
			*ARRAY_PUSH(systems) = format->system;
	}
	encoder_number(out, systems.count, 4);
	ARRAY_EACH(system, systems) {
		encoder_string(out, *system);
		encode_formats(file, *system, out);
	}
}

/* Appends nothing for a section that is not needed. */
static void encode_body(const struct head *head, uint16_t id, struct encoder *out)
{
	if (id == ID_HEADERS) {
		encoder_string(out, "header_page");
		encoder_sized(out, slice_of(head->file->header_page), 8);
		encoder_string(out, "header_event");
		encoder_sized(out, slice_of(head->file->header_event), 8);
	} else if (id == ID_FTRACE_FORMATS) {
		encode_formats(head->file, FTRACE_SYSTEM, out);
	} else if (id == ID_EVENT_FORMATS) {
		encode_systems(head->file, out);
	} else if (id == ID_KALLSYMS && head->kallsyms.size) {
		encoder_sized(out, head->kallsyms, 4);
	} else if (id == ID_CMDLINES && head->cmdlines.size) {
		encoder_sized(out, head->cmdlines, 8);
	}
}

static int encode_sections(const struct head *head, struct places *places, struct encoder *out,
			   struct error *err)
{
	static const uint16_t ids[LENGTH_OF(places->sections)] = {
		ID_HEADERS, ID_FTRACE_FORMATS, ID_EVENT_FORMATS, ID_KALLSYMS, ID_CMDLINES,
	};
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();

	for (size_t i = 0; i < LENGTH_OF(ids); i++) {
		AUTO(encoder) struct encoder body = { .big_endian = out->big_endian };

		encode_body(head, ids[i], &body);
		if (!body.bytes.size)
			continue;

		size_t start = encoder_begin_section(out, ids[i], SECTION_IS_COMPRESSED);
		int rc = chunk_pack(packer, buffer_slice(&body.bytes), out, err);

		if (rc < 0)
			return rc;
		encoder_end_section(out, start);
		places->sections[places->section_count].id = ids[i];
		places->sections[places->section_count++].offset = start;
	}
	return 0;
}

uint64_t head_data_size(const struct tracefile *file, uint32_t instance)
{
	uint64_t size = 0;

	ARRAY_EACH(stream, file->streams)
		if (stream->instance == instance)
			size += stream->data.size;
	return size;
}

/* The instance's data section is at `offset`. */
static void encode_buffer(const struct tracefile *file, uint32_t instance, uint64_t offset,
			  struct encoder *out)
{
	size_t start = encoder_begin_option(out, ID_BUFFER);
	uint32_t cpus = 0;

	ARRAY_EACH(stream, file->streams)
		cpus += stream->instance == instance;
	encoder_number(out, offset, 8);
	encoder_string(out, file->instances.items[instance].name);
	encoder_string(out, file->instances.items[instance].clock);
	encoder_number(out, file->page_size, 4);
	encoder_number(out, cpus, 4);
	offset += SECTION_HEADER_BYTES;
	ARRAY_EACH(stream, file->streams) {
		if (stream->instance != instance)
			continue;
		encoder_number(out, stream->cpu, 4);
		encoder_number(out, offset, 8);
		encoder_number(out, stream->data.size, 8);
		offset += stream->data.size;
	}
	encoder_end_option(out, start);
}

static void encode_index(const struct head *head, const struct places *places, struct encoder *out)
{
	const struct tracefile *file = head->file;
	uint64_t data = places->records + head->records_size;
	size_t section = encoder_begin_section(out, ID_OPTIONS, 0);

	/* This comes first, so that a newer format is refused before anything is made of it. */
	size_t option = encoder_begin_option(out, ID_PERCEPT);

	encoder_number(out, MAX(file->format_version, TRACEFILE_FORMAT_FIRST), 4);
	encoder_number(out, head->is_spool, 4);
	encoder_number(out, places->records, 8);
	encoder_number(out, head->records_size, 8);
	encoder_end_option(out, option);

	for (size_t i = 0; i < places->section_count; i++)
		encoder_option(out, places->sections[i].id, places->sections[i].offset, 8);
	encoder_option(out, ID_CPU_COUNT, file->cpu_count, 4);

	option = encoder_begin_option(out, ID_CLOCK);
	buffer_printf(&out->bytes, "[%s]%c", file->instances.items[0].clock, '\0');
	encoder_end_option(out, option);

	for (uint32_t instance = 0; instance < file->instances.count; instance++) {
		uint64_t size = head_data_size(file, instance);

		encode_buffer(file, instance, size ? data : places->empty_data, out);
		data += size ? SECTION_HEADER_BYTES + size : 0;
	}
	encoder_option(out, ID_OPTIONS, 0, 8);
	encoder_end_section(out, section);
}

int head_encode(const struct head *head, struct encoder *out, struct error *err)
{
	struct places places = { 0 };

	encoder_string(out, TRACEFILE_MAGIC "7");
	encoder_number(out, out->big_endian, 1);
	encoder_number(out, head->file->long_size, 1);
	encoder_number(out, head->file->page_size, 4);
	encoder_string(out, "zstd");
	encoder_string(out, ZSTD_versionString());
	encoder_number(out, 0, 8);

	size_t strings = encoder_begin_section(out, ID_STRINGS, 0);

	encoder_string(out, "percept");
	encoder_end_section(out, strings);

	int rc = encode_sections(head, &places, out, err);

	if (rc < 0)
		return rc;
	places.empty_data = encoder_begin_section(out, ID_BUFFER, SECTION_IS_COMPRESSED);

	/* The index points past itself: encode it once to learn its size. */
	size_t index = out->bytes.size;

	store_number(out->bytes.data + strings - 8, index, 8, out->big_endian);
	encode_index(head, &places, out);
	places.records = out->bytes.size;
	buffer_truncate(&out->bytes, index);
	encode_index(head, &places, out);
	return 0;
}
