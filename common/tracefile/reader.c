#include "common/tracefile/reader.h"

#include <sys/stat.h>

#include "common/tracefile/metadata.h"

#define MAX_FILE_HEADER_BYTES 64

bool tracefile_detect(struct slice head)
{
	return slice_starts_with(head, TRACEFILE_MAGIC);
}

/* Reads as far as the page size, after which the versions differ, and yields that offset. */
static int read_file_header(struct tracefile *file, struct error *err)
{
	AUTO(buffer) struct buffer header = { 0 };
	int rc = input_read(file, (struct extent){ 0, MIN(file->size, MAX_FILE_HEADER_BYTES) },
			    "header", &header, err);

	if (rc < 0)
		return rc;
	if (memcmp(buffer_text(&header), TRACEFILE_MAGIC,
		   MIN(header.size, TRACEFILE_MAGIC_BYTES)) != 0)
		return error_set(err, -EBADMSG, "it is not a trace.dat file");

	struct cursor in = input_cursor(file, &header);

	cursor_bytes(&in, TRACEFILE_MAGIC_BYTES);

	const char *version = cursor_string(&in);

	file->big_endian = in.big_endian = cursor_u8(&in);
	file->long_size = cursor_u8(&in);
	file->page_size = cursor_u32(&in);
	if (in.overrun)
		return input_cut(err, "header");
	if (strcmp(version, "6") != 0 && strcmp(version, "7") != 0) {
		error_describe(err, false, "it is trace.dat version %s; percept reads 6 and 7",
			       version);
		return error_remedy(
			err, -ENOTSUP,
			"Convert it: trace-cmd convert --file-version 7 -i FILE -o NEW");
	}
	file->version = version[0] - '0';
	rc = metadata_check_page_size(file->page_size, err);
	return rc < 0 ? rc : (int)(header.size - in.left);
}

int tracefile_open(int fd, struct tracefile **out, struct error *err)
{
	AUTO(tracefile) struct tracefile *file = mem_new(1, sizeof(*file));
	struct stat status;

	if (fstat(fd, &status) < 0)
		return error_errno(err, "cannot read the trace");
	file->fd = fd;
	file->size = status.st_size;

	int rc = read_file_header(file, err);

	if (rc >= 0)
		rc = file->version == 6 ? version6_read(file, rc, err)
					: version7_read(file, rc, err);
	if (rc == 0)
		rc = metadata_check_cpu_count(file->cpu_count, err);
	if (rc < 0)
		return rc;
	if (!file->header_page)
		return input_damaged(err, "page layout");
	*out = MOVE(file);
	return 0;
}

void tracefile_free(struct tracefile *file)
{
	if (!file)
		return;
	ARRAY_EACH(format, file->formats) {
		free(format->system);
		free(format->text);
	}
	ARRAY_EACH(instance, file->instances) {
		free(instance->name);
		free(instance->clock);
	}
	ARRAY_EACH(stream, file->streams)
		free(stream->chunks.items);
	free(file->formats.items);
	free(file->text_parts.items);
	free(file->instances.items);
	free(file->streams.items);
	free(file->notes.items);
	free(file->samples.items);
	free(file->header_page);
	free(file->header_event);
	free(file->clock);
	free(file->uname);
	free(file);
}

static int read_text_part(const struct tracefile *file, const struct tracefile_text_part *part,
			  struct buffer *out, struct error *err)
{
	if (part->form == TEXT_PART_PLAIN)
		return input_read(file, part->extent, "symbols", out, err);
	if (part->form == TEXT_PART_CHUNK)
		return input_read_chunk(file, part->extent, "symbols", out, err);

	/* The section's text follows its 32-bit length. */
	size_t start = out->size;
	int rc = input_read_section(file, part->extent.offset, ID_KALLSYMS, "symbols", out, err);

	if (rc < 0)
		return rc;
	if (out->size - start < 4)
		return input_damaged(err, "symbols");
	memmove(out->data + start, out->data + start + 4, out->size - start - 4);
	buffer_truncate(out, out->size - 4);
	return 0;
}

int tracefile_read_text(const struct tracefile *file, enum tracefile_text kind, struct buffer *out,
			struct error *err)
{
	ARRAY_EACH(part, file->text_parts) {
		int rc = part->kind == kind ? read_text_part(file, part, out, err) : 0;

		if (rc < 0)
			return rc;
		if (out->size > TRACEFILE_MAX_SECTION)
			return input_too_large(err, "more than %d MB of symbols",
					       TRACEFILE_MAX_SECTION_MB);
	}
	return 0;
}
