#include "analyzer/ingest/perf/header.h"

#include <sys/stat.h>

#include "common/base/buffer.h"
#include "common/base/cpulist.h"
#include "common/base/hash.h"

#define PIPE_HEADER_BYTES 16
#define FILE_HEADER_BYTES 104
#define SECTION_BYTES 16
#define MAX_ARGUMENTS 65536
#define MAX_BUILD_IDS 65536
#define MISC_BUILD_ID_SIZE (1 << 15)

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_CPUS = 7,
	FEATURE_ARGUMENTS = 11,
	FEATURE_FOLDER = 24,
	FEATURE_CLOCK_DATA = 29,
};

struct section {
	uint64_t offset, size;
};

struct file {
	int fd;
	uint64_t size;
};

void perfdata_header_cleanup(struct perfdata_header *header)
{
	perfdata_attrs_cleanup(&header->attrs);
	free(header->hostname);
	free(header->release);
	free(header->arch);
	ARRAY_EACH(argument, header->arguments)
		free(*argument);
	free(header->arguments.items);
	idmap_cleanup(&header->build_id_of);
	free(header->build_ids.items);
}

bool perfdata_header_detect(struct slice head)
{
	return slice_starts_with(head, "PERFILE2") || slice_starts_with(head, "2ELIFREP");
}

static void read_formats(struct perfdata_header *header, struct cursor *in)
{
	for (uint32_t count = cursor_u32(in); count && !in->overrun; count--) {
		struct slice bytes = cursor_bytes(in, cursor_u64(in));
		AUTO(mem) char *text = mem_copy(bytes.data, bytes.size);

		formats_add(header->formats, text);
	}
}

/* It is laid out as the start of a trace.dat of version 6. */
static void read_tracing_data(struct perfdata_header *header, struct cursor *in)
{
	in->overrun |= !slice_equals(cursor_bytes(in, 10), "\x17\x08\x44tracing");
	cursor_string(in); /* its version */
	cursor_u8(in);	   /* its byte order, which is the file's */
	header->word_size = cursor_u8(in) == 4 ? 4 : 8;
	cursor_u32(in); /* the size of a page */
	for (int i = 0; i < 2; i++) {
		cursor_string(in); /* "header_page", then "header_event" */
		cursor_bytes(in, cursor_u64(in));
	}
	read_formats(header, in); /* ftrace's own */
	for (uint32_t systems = cursor_u32(in); systems && !in->overrun; systems--) {
		cursor_string(in);
		read_formats(header, in);
	}
}

static void read_build_id(struct perfdata_header *header, struct cursor *in)
{
	cursor_u32(in); /* the record's type */

	uint16_t misc = cursor_u16(in), size = cursor_u16(in);
	struct cursor body =
		cursor_of(cursor_bytes(in, (uint64_t)size - PERF_HEADER_BYTES), in->big_endian);
	unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

	cursor_u32(&body); /* the machine's pid */

	struct slice id = cursor_bytes(&body, 20);
	size_t id_size = (uint8_t)*cursor_bytes(&body, 4).data;

	if (body.overrun || header->build_ids.count == MAX_BUILD_IDS ||
	    mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return;

	struct slice path = slice_until_nul(cursor_rest(&body));
	struct perfdata_file_id *added = ARRAY_PUSH(header->build_ids);

	idmap_put(&header->build_id_of, hash_bytes(path.data, path.size), header->build_ids.count);
	memcpy(added->build_id, id.data, id.size);
	added->build_id_size = misc & MISC_BUILD_ID_SIZE ? MIN(id_size, id.size) : id.size;
}

static void read_text(struct cursor *in, char **out)
{
	struct slice text = cursor_bytes(in, cursor_u32(in));

	free(*out);
	*out = mem_copy(text.data, text.size);
}

static void read_arguments(struct perfdata_header *header, struct cursor *in)
{
	if (header->arguments.count)
		return;
	for (uint32_t count = cursor_u32(in);
	     count && !in->overrun && header->arguments.count < MAX_ARGUMENTS; count--)
		read_text(in, ARRAY_PUSH(header->arguments));
}

static void read_clock_data(struct perfdata_header *header, struct cursor *in)
{
	cursor_u64(in); /* its version, and the clock */

	uint64_t unix_ns = cursor_u64(in), clock_ns = cursor_u64(in);

	if (!in->overrun)
		header->unix_offset_ns = (int64_t)(unix_ns - clock_ns);
}

static bool read_feature(struct perfdata_header *header, uint64_t feature, struct cursor in)
{
	switch (feature) {
	case FEATURE_TRACING_DATA:
		read_tracing_data(header, &in);
		break;
	case FEATURE_BUILD_ID:
		while (in.left)
			read_build_id(header, &in);
		break;
	case FEATURE_HOSTNAME:
		read_text(&in, &header->hostname);
		break;
	case FEATURE_RELEASE:
		read_text(&in, &header->release);
		break;
	case FEATURE_ARCH:
		read_text(&in, &header->arch);
		break;
	case FEATURE_CPUS:
		cursor_u32(&in); /* those present */
		header->online_cpus = cursor_u32(&in);
		if (header->online_cpus > MAX_CPUS)
			header->online_cpus = 0;
		break;
	case FEATURE_ARGUMENTS:
		read_arguments(header, &in);
		break;
	case FEATURE_FOLDER:
		header->is_folder_index = cursor_u64(&in) != 0;
		break;
	case FEATURE_CLOCK_DATA:
		read_clock_data(header, &in);
		break;
	default:
		break;
	}
	return !in.overrun;
}

bool perfdata_header_take(struct perfdata_header *header, struct slice record)
{
	struct cursor whole = cursor_of(record, header->attrs.big_endian), in = whole;
	uint32_t type = cursor_u32(&in);

	cursor_u16(&in); /* misc */

	uint16_t size = cursor_u16(&in);

	if (type == PERF_TOOL_ATTR) {
		struct cursor sized = in;

		cursor_u32(&sized);

		struct slice attr = cursor_bytes(&in, cursor_u32(&sized));

		return perfdata_attrs_add(&header->attrs, attr, cursor_rest(&in));
	}
	if (type == PERF_TOOL_TRACING_DATA) {
		cursor_bytes(&whole, size);
		return read_feature(header, FEATURE_TRACING_DATA, whole);
	}
	if (type == PERF_TOOL_BUILD_ID)
		return read_feature(header, FEATURE_BUILD_ID, whole);
	if (type == PERF_TOOL_FEATURE) {
		uint64_t feature = cursor_u64(&in);

		return read_feature(header, feature, in);
	}
	/* For the whole machine the list has the one thread -1. */
	if (type == PERF_TOOL_THREAD_MAP && cursor_u64(&in))
		header->has_thread_list = (int32_t)cursor_u64(&in) > 0;
	return true;
}

static struct section take_section(struct cursor *in)
{
	uint64_t offset = cursor_u64(in);

	return (struct section){ offset, cursor_u64(in) };
}

/* False if it lies outside the file, or is too large. */
static bool load(const struct file *file, struct section section, struct buffer *out)
{
	buffer_truncate(out, 0);
	if (section.offset > file->size || section.size > file->size - section.offset ||
	    section.size > PERF_MAX_SECTION_BYTES)
		return false;
	if (pread(file->fd, buffer_reserve(out, section.size), section.size,
		  (off_t)section.offset) != (ssize_t)section.size)
		return false;
	buffer_commit(out, section.size);
	return true;
}

/* Each entry is an attribute, and then the section that has its ids. */
static bool read_attrs(struct perfdata_header *header, const struct file *file,
		       struct section section, uint64_t entry_bytes)
{
	AUTO(buffer) struct buffer entries = { 0 }, ids = { 0 };

	if (!load(file, section, &entries))
		return false;
	for (struct cursor in = cursor_of(buffer_slice(&entries), header->attrs.big_endian);
	     in.left;) {
		struct slice attr = cursor_bytes(&in, entry_bytes - SECTION_BYTES);

		if (!load(file, take_section(&in), &ids) || in.overrun ||
		    !perfdata_attrs_add(&header->attrs, attr, buffer_slice(&ids)))
			return false;
	}
	return header->attrs.list.count;
}

/* A table after the records has a section for each bit of `features`. */
static bool read_features(struct perfdata_header *header, const struct file *file,
			  uint64_t features)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct section entry = { header->data_offset + header->data_size, SECTION_BYTES };
	bool big_endian = header->attrs.big_endian, is_whole = true;

	/* The bitmap is made of longs, and every file has a host's name. */
	if (big_endian && !(features >> FEATURE_HOSTNAME & 1))
		features = features << 32 | features >> 32;
	for (unsigned feature = 0; feature <= FEATURE_CLOCK_DATA; feature++) {
		if (!(features >> feature & 1))
			continue;
		if (!load(file, entry, &bytes))
			return false;
		entry.offset += SECTION_BYTES;

		struct cursor in = cursor_of(buffer_slice(&bytes), big_endian);

		is_whole &=
			load(file, take_section(&in), &bytes) &&
			read_feature(header, feature, cursor_of(buffer_slice(&bytes), big_endian));
	}
	return is_whole;
}

static int refuse(const char *fault, struct error *err)
{
	error_describe(err, false, "%s", fault);
	return error_remedy(err, -EBADMSG, "Copy it again from where perf wrote it.");
}

int perfdata_header_read(struct perfdata_header *header, int fd, struct error *err)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct stat status;

	if (fstat(fd, &status) < 0)
		return error_errno(err, "cannot tell its size");

	struct file file = { fd, status.st_size };

	if (status.st_nlink)
		header->written = status.st_mtim;
	load(&file, (struct section){ 0, MIN(file.size, FILE_HEADER_BYTES) }, &bytes);
	header->attrs.big_endian = buffer_text(&bytes)[0] == '2';

	struct cursor in = cursor_of(buffer_slice(&bytes), header->attrs.big_endian);

	cursor_u64(&in); /* the magic */
	if (cursor_u64(&in) == PIPE_HEADER_BYTES) {
		header->data_offset = PIPE_HEADER_BYTES;
		header->data_size = file.size - PIPE_HEADER_BYTES;
		return 0;
	}

	uint64_t entry_bytes = cursor_u64(&in);
	struct section attrs = take_section(&in), data = take_section(&in);

	take_section(&in); /* unused */

	uint64_t features = cursor_u64(&in);

	if (in.overrun || data.offset > file.size)
		return refuse("it is a perf.data that ends within its header", err);
	if (!read_attrs(header, &file, attrs, entry_bytes))
		return refuse("its list of perf events is damaged, or too long", err);
	header->is_unfinished = !data.size;
	header->is_cut = !data.size || data.size > file.size - data.offset;
	header->data_offset = data.offset;
	header->data_size = header->is_cut ? file.size - data.offset : data.size;
	if (!header->is_cut)
		header->is_cut = !read_features(header, &file, features);
	return 0;
}

struct perfdata_file_id perfdata_header_file_id(const struct perfdata_header *header,
						struct slice path,
						const struct perfdata_file_id *mapped)
{
	uint32_t number = idmap_get(&header->build_id_of, hash_bytes(path.data, path.size));

	return number && !mapped->build_id_size ? header->build_ids.items[number - 1] : *mapped;
}

const struct record_format *perfdata_header_format(const struct perfdata_header *header,
						   const struct perfdata_attr *attr)
{
	if (attr->type != PERF_TYPE_TRACEPOINT || attr->config >= header->formats->by_id.count)
		return NULL;
	return header->formats->by_id.items[attr->config];
}

const struct perfdata_attr *perfdata_header_tracepoint(const struct perfdata_header *header,
						       const char *name)
{
	ARRAY_EACH(attr, header->attrs.list) {
		const struct record_format *format = perfdata_header_format(header, attr);

		if (format && strcmp(format->name, name) == 0)
			return attr;
	}
	return NULL;
}
