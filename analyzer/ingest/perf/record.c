#include "analyzer/ingest/perf/record.h"

#include "common/base/cpulist.h"

/* Older kernels' headers lack these two. */
#define READ_FORMAT_LOST (1 << 4)
#define MISC_MMAP_BUILD_ID (1 << 14)

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The places of bit fields in struct perf_event_attr. */
enum attr_flag {
	ATTR_INHERIT = 1,
	ATTR_MMAP = 8,
	ATTR_FREQ = 10,
	ATTR_ENABLE_ON_EXEC = 12,
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_USE_CLOCKID = 25,
	ATTR_CONTEXT_SWITCH = 26,
	ATTR_WRITE_BACKWARD = 27,
};

void perfdata_attrs_cleanup(struct perfdata_attrs *attrs)
{
	free(attrs->list.items);
	idmap_cleanup(&attrs->by_id);
}

/* A big-endian compiler fills bit fields from the top. */
static bool has_flag(const struct perfdata_attrs *attrs, uint64_t flags, enum attr_flag flag)
{
	return flags >> (attrs->big_endian ? 63 - flag : flag) & 1;
}

bool perfdata_attrs_add(struct perfdata_attrs *attrs, struct slice attr, struct slice ids)
{
	struct cursor in = cursor_of(attr, attrs->big_endian);

	if (attr.size < PERF_ATTR_SIZE_VER0 || attrs->list.count == PERF_MAX_ATTRS ||
	    attrs->by_id.count + ids.size / 8 > PERF_MAX_IDS)
		return false;

	struct perfdata_attr *added = ARRAY_PUSH(attrs->list);

	added->type = cursor_u32(&in);
	cursor_u32(&in); /* its size */
	added->config = cursor_u64(&in);
	added->period = cursor_u64(&in);
	added->sample_type = cursor_u64(&in);
	added->read_format = cursor_u64(&in);

	uint64_t flags = cursor_u64(&in);

	added->is_frequency = has_flag(attrs, flags, ATTR_FREQ);
	added->is_inherited = has_flag(attrs, flags, ATTR_INHERIT);
	added->starts_at_exec = has_flag(attrs, flags, ATTR_ENABLE_ON_EXEC);
	added->is_overwritten = has_flag(attrs, flags, ATTR_WRITE_BACKWARD);
	added->has_trailers = has_flag(attrs, flags, ATTR_SAMPLE_ID_ALL);
	added->reports_mappings = has_flag(attrs, flags, ATTR_MMAP);
	added->reports_switches = has_flag(attrs, flags, ATTR_CONTEXT_SWITCH);
	cursor_bytes(&in, offsetof(struct perf_event_attr, clockid) - (attr.size - in.left));
	added->clock = has_flag(attrs, flags, ATTR_USE_CLOCKID) ? (int32_t)cursor_u32(&in) : -1;
	for (in = cursor_of(ids, attrs->big_endian); in.left >= 8;)
		idmap_put(&attrs->by_id, cursor_u64(&in), attrs->list.count);
	return true;
}

static size_t bytes_of(uint64_t fields)
{
	return 8 * (size_t)__builtin_popcountll(fields);
}

/* perf sees to it that the id has the same place in the records of all its events. */
static const struct perfdata_attr *find_attr(const struct perfdata_attrs *attrs, bool is_sample,
					     struct cursor body)
{
	const struct perfdata_attr *first = attrs->list.items;
	uint64_t fields = first->sample_type;

	if (attrs->list.count == 1 || !(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) ||
	    !(is_sample || first->has_trailers))
		return first;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		cursor_bytes(&body, is_sample ? 0 : body.left - 8);
	else if (is_sample)
		cursor_bytes(&body, bytes_of(fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)));
	else
		cursor_bytes(&body,
			     body.left - bytes_of(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
							    PERF_SAMPLE_STREAM_ID)));

	uint64_t id = cursor_u64(&body);
	/* What perf has made up has the id 0. */
	uint32_t number = id || is_sample ? idmap_get(&attrs->by_id, id) : 1;

	return number && !body.overrun ? &first[number - 1] : NULL;
}

/* A sample and a trailer have these fields in the same order. */
static bool read_time_and_place(struct cursor *in, uint64_t fields, struct perfdata_record *out)
{
	if (fields & PERF_SAMPLE_TID) {
		out->pid = (int32_t)cursor_u32(in);
		out->tid = (int32_t)cursor_u32(in);
	}
	if (fields & PERF_SAMPLE_TIME)
		out->ts = (int64_t)cursor_u64(in);
	cursor_bytes(
		in, bytes_of(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
	if (fields & PERF_SAMPLE_CPU) {
		out->cpu = (int32_t)cursor_u32(in);
		cursor_u32(in);
	}
	return out->ts >= 0 && out->ts <= 1LL << 62 && out->cpu >= -1 && out->cpu < MAX_CPUS;
}

static struct slice take_items(struct cursor *in, uint64_t count, size_t item_bytes)
{
	return cursor_bytes(in, count > in->left ? UINT64_MAX : count * item_bytes);
}

static void skip_counters(struct cursor *in, uint64_t format)
{
	uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(in) : 1;

	cursor_bytes(in, bytes_of(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					    PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take_items(in, count, 8 + bytes_of(format & (PERF_FORMAT_ID | READ_FORMAT_LOST)));
}

static bool parse_sample(struct cursor in, struct perfdata_record *out)
{
	uint64_t fields = out->attr->sample_type;

	cursor_bytes(&in, bytes_of(fields & PERF_SAMPLE_IDENTIFIER));
	if (fields & PERF_SAMPLE_IP)
		out->address = cursor_u64(&in);
	if (!read_time_and_place(&in, fields, out))
		return false;
	if (fields & PERF_SAMPLE_PERIOD)
		out->period = cursor_u64(&in);
	if (fields & PERF_SAMPLE_READ)
		skip_counters(&in, out->attr->read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		uint64_t count = cursor_u64(&in);

		out->chain = cursor_of(take_items(&in, count, 8), in.big_endian);
	}
	if (fields & PERF_SAMPLE_RAW) {
		uint32_t size = cursor_u32(&in);

		out->raw = cursor_bytes(&in, size);
	}
	out->used_bytes -= in.left;
	return !in.overrun;
}

bool perfdata_record_parse(const struct perfdata_attrs *attrs, struct slice bytes,
			   struct perfdata_record *out)
{
	struct cursor in = cursor_of(bytes, attrs->big_endian);

	*out = (struct perfdata_record){
		.pid = -1, .tid = -1, .cpu = -1, .used_bytes = bytes.size
	};
	out->type = cursor_u32(&in);
	out->misc = cursor_u16(&in);
	cursor_u16(&in); /* its size */
	if (in.overrun || !attrs->list.count)
		return false;
	out->attr = find_attr(attrs, out->type == PERF_RECORD_SAMPLE, in);
	if (!out->attr)
		return false;
	if (out->type == PERF_RECORD_SAMPLE)
		return parse_sample(in, out);

	uint64_t fields = out->attr->has_trailers ? out->attr->sample_type & TRAILER_FIELDS : 0;

	out->body = cursor_of(cursor_bytes(&in, in.left - bytes_of(fields)), in.big_endian);
	return !in.overrun && read_time_and_place(&in, fields, out);
}

static void read_file_id(struct cursor *in, bool has_build_id, struct perfdata_file_id *out)
{
	if (has_build_id) {
		size_t size = (uint8_t)*cursor_bytes(in, 4).data;
		struct slice id = cursor_bytes(in, sizeof(out->build_id));

		out->build_id_size = MIN(size, id.size);
		memcpy(out->build_id, id.data, out->build_id_size);
		return;
	}
	cursor_u64(in); /* its device, which on btrfs and overlayfs is not that of stat() */
	out->inode = cursor_u64(in);
	out->generation = cursor_u64(in);
}

bool perfdata_record_mapping(const struct perfdata_record *record, struct perfdata_mapping *out)
{
	struct cursor in = record->body;

	cursor_u64(&in); /* the pid and the tid */
	out->start = cursor_u64(&in);
	out->length = cursor_u64(&in);
	out->offset = cursor_u64(&in);
	out->id = (struct perfdata_file_id){ 0 };
	if (record->type == PERF_RECORD_MMAP2) {
		read_file_id(&in, record->misc & MISC_MMAP_BUILD_ID, &out->id);
		cursor_u64(&in); /* its protection and flags */
	}
	out->path = slice_until_nul(cursor_rest(&in));
	return !in.overrun && !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
}
