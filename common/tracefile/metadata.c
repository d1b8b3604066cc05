#include "common/tracefile/metadata.h"

#include <inttypes.h>

#include "common/base/cpulist.h"

#define MAX_INSTANCES 1024
#define MAX_NAME_BYTES 255

static void replace_text(char **place, struct slice text)
{
	free(*place);
	*place = mem_copy(text.data, text.size);
}

static char *copy_name(const char *name)
{
	return mem_copy(name, strnlen(name, MAX_NAME_BYTES));
}

int metadata_parse_headers(struct tracefile *file, struct cursor *in, struct error *err)
{
	const char *page_label = cursor_string(in);

	replace_text(&file->header_page, cursor_bytes(in, cursor_u64(in)));

	const char *event_label = cursor_string(in);

	replace_text(&file->header_event, cursor_bytes(in, cursor_u64(in)));
	if (!in->overrun &&
	    (strcmp(page_label, "header_page") != 0 || strcmp(event_label, "header_event") != 0))
		return input_damaged(err, "page layout");
	return 0;
}

int metadata_add_format(struct tracefile *file, const char *system, struct slice text,
			struct error *err)
{
	if (file->formats.count == TRACEFILE_MAX_FORMATS)
		return input_too_large(err, "more than %d event formats", TRACEFILE_MAX_FORMATS);
	*ARRAY_PUSH(file->formats) =
		(struct tracefile_format){ copy_name(system), mem_copy(text.data, text.size) };
	return 0;
}

int metadata_parse_formats(struct tracefile *file, const char *system, struct cursor *in,
			   struct error *err)
{
	int rc = 0;

	for (uint32_t left = cursor_u32(in); left && !in->overrun && rc == 0; left--)
		rc = metadata_add_format(file, system, cursor_bytes(in, cursor_u64(in)), err);
	return rc;
}

int metadata_parse_systems(struct tracefile *file, struct cursor *in, struct error *err)
{
	int rc = 0;

	for (uint32_t left = cursor_u32(in); left && !in->overrun && rc == 0; left--)
		rc = metadata_parse_formats(file, cursor_string(in), in, err);
	return rc;
}

char *metadata_clock_name(struct slice text)
{
	AUTO(mem) char *copy = mem_copy(text.data, text.size);
	const char *bracket = strchr(copy, '[');
	const char *name = bracket ? bracket + 1 : copy;

	return mem_copy(name, MIN(strcspn(name, "] \n"), MAX_NAME_BYTES));
}

/* The number after `label` in a per_cpu/cpuN/stats file. */
static uint64_t statistic(const char *stats, const char *label)
{
	const char *line = strstr(stats, label);

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

static void parse_text_option(struct tracefile *file, uint16_t id, struct slice option)
{
	AUTO(mem) char *text = mem_copy(option.data, option.size);

	/* Sums wrap rather than overflow: the reader of events bounds each time. */
	if (id == ID_DATE)
		file->unix_offset_ns = (int64_t)(strtoull(text, NULL, 0) * 1000);
	else if (id == ID_TIME_OFFSET)
		file->offset_ns = (int64_t)(file->offset_ns + strtoull(text, NULL, 0));
	else
		file->lost_events +=
			statistic(text, "\noverrun: ") + statistic(text, "\ndropped events: ");
}

void metadata_parse_option(struct tracefile *file, uint16_t id, struct slice option)
{
	struct cursor in = cursor_of(option, file->big_endian);

	switch (id) {
	case ID_DATE:
	case ID_TIME_OFFSET:
	case ID_CPU_STATS:
		parse_text_option(file, id, option);
		break;
	case ID_CLOCK:
		free(file->clock);
		file->clock = metadata_clock_name(option);
		break;
	case ID_UNAME:
		replace_text(&file->uname, option);
		break;
	case ID_CPU_COUNT:
		if (option.size == 4)
			file->cpu_count = cursor_u32(&in);
		break;
	case ID_TSC_TO_NS:
		if (option.size == 16) {
			file->tsc_multiplier = cursor_u32(&in);
			file->tsc_shift = cursor_u32(&in);
		}
		break;
	default:
		break;
	}
}

int metadata_add_instance(struct tracefile *file, const char *name, const char *clock,
			  struct error *err)
{
	if (file->instances.count == MAX_INSTANCES)
		return input_too_large(err, "more than %d instances", MAX_INSTANCES);
	*ARRAY_PUSH(file->instances) =
		(struct tracefile_buffer){ copy_name(name), copy_name(clock) };
	return (int)file->instances.count - 1;
}

int metadata_add_stream(struct tracefile *file, const struct tracefile_stream *stream,
			struct error *err)
{
	int rc = metadata_check_cpu_count(stream->cpu + 1ULL, err);

	if (rc == 0)
		rc = metadata_check_page_size(stream->page_size, err);
	if (rc < 0)
		return rc;
	if (file->streams.count == TRACEFILE_MAX_STREAMS)
		return input_too_large(err, "more than %d per-CPU buffers", TRACEFILE_MAX_STREAMS);
	*ARRAY_PUSH(file->streams) = *stream;
	return 0;
}

int metadata_count_bytes(struct tracefile *file, uint64_t bytes, struct error *err)
{
	file->metadata_bytes += bytes;
	if (file->metadata_bytes > TRACEFILE_MAX_SECTION)
		return input_too_large(err, "more than %d MB of formats and options",
				       TRACEFILE_MAX_SECTION_MB);
	return 0;
}

int metadata_check_cpu_count(uint64_t count, struct error *err)
{
	if (count > MAX_CPUS)
		return input_too_large(err, "%" PRIu64 " CPUs, and the most is %d", count,
				       MAX_CPUS);
	return 0;
}

int metadata_check_page_size(uint32_t size, struct error *err)
{
	if (size < TRACEFILE_MIN_PAGE || size > TRACEFILE_MAX_PAGE || (size & (size - 1)))
		return input_damaged(err, "page size");
	return 0;
}

int metadata_refuse_latency(struct error *err)
{
	error_describe(err, false, "it holds a latency tracer's text, not events");
	return error_remedy(err, -ENOTSUP, "Record it with: trace-cmd record -e sched");
}
