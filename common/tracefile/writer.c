#include "common/tracefile/writer.h"

#include "common/tracefile/head.h"

/* Leaves room for the length that goes before a text in a finished file. */
#define MAX_TEXT_BYTES (TRACEFILE_MAX_SECTION - 8)

struct tracefile_writer {
	int fd;
	uint64_t size;
	struct encoder pending;
	struct tracefile_packer *packer;
	uint64_t text_bytes[TRACEFILE_CMDLINES + 1];
};

static int write_pending(struct tracefile_writer *writer, struct error *err)
{
	struct slice bytes = buffer_slice(&writer->pending.bytes);

	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = pwrite(writer->fd, bytes.data + done, bytes.size - done,
					 (off_t)(writer->size + done));

		if (written < 0 && errno != EINTR) {
			int rc = error_errno(err, "cannot write the recording");

			/* If this fails too, the checksum still tells where the spool ends. */
			(void)!ftruncate(writer->fd, (off_t)writer->size);
			return rc;
		}
		done += MAX(written, 0);
	}
	writer->size += bytes.size;
	return 0;
}

static struct encoder *begin_record(struct tracefile_writer *writer, uint16_t id)
{
	buffer_truncate(&writer->pending.bytes, 0);
	encoder_begin_record(&writer->pending, id);
	return &writer->pending;
}

static int write_record(struct tracefile_writer *writer, struct error *err)
{
	encoder_end_record(&writer->pending, 0);
	return write_pending(writer, err);
}

static int write_packed_record(struct tracefile_writer *writer, uint16_t id, struct slice plain,
			       struct error *err)
{
	if (!plain.size)
		return 0;

	int rc = chunk_pack(writer->packer, plain, begin_record(writer, id), err);

	return rc < 0 ? rc : write_record(writer, err);
}

struct tracefile_writer *tracefile_writer_resume(int fd, uint64_t size)
{
	struct tracefile_writer *writer = mem_new(1, sizeof(*writer));

	writer->fd = fd;
	writer->size = size;
	writer->pending.big_endian = HOST_IS_BIG_ENDIAN;
	writer->packer = tracefile_packer_new();
	return writer;
}

int tracefile_writer_new(int fd, const struct tracefile_header *header,
			 struct tracefile_writer **out, struct error *err)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = tracefile_writer_resume(fd, 0);
	AUTO(tracefile) struct tracefile *file = mem_new(1, sizeof(*file));

	file->format_version = header->format_version;
	file->long_size = sizeof(long);
	file->page_size = header->page_size;
	file->cpu_count = header->cpu_count;
	file->header_page = mem_copy(header->header_page.data, header->header_page.size);
	file->header_event = mem_copy(header->header_event.data, header->header_event.size);
	*ARRAY_PUSH(file->instances) =
		(struct tracefile_buffer){ mem_string(""), mem_string(header->clock) };

	int rc = head_encode(&(struct head){ .file = file, .is_spool = true }, &writer->pending,
			     err);

	if (rc == 0)
		rc = write_pending(writer, err);
	if (rc == 0)
		*out = MOVE(writer);
	return rc;
}

void tracefile_writer_free(struct tracefile_writer *writer)
{
	if (!writer)
		return;
	encoder_cleanup(&writer->pending);
	tracefile_packer_free(writer->packer);
	free(writer);
}

int tracefile_add_format(struct tracefile_writer *writer, const char *system, struct slice format,
			 struct error *err)
{
	struct encoder *record = begin_record(writer, ID_RECORD_FORMAT);

	encoder_string(record, system);
	encoder_bytes(record, format);
	return write_record(writer, err);
}

int tracefile_add_chunk(struct tracefile_writer *writer, enum tracefile_instance instance,
			uint32_t cpu, struct slice chunk, struct error *err)
{
	struct encoder *record = begin_record(writer, ID_RECORD_CHUNK);

	encoder_number(record, instance, 4);
	encoder_number(record, cpu, 4);
	encoder_bytes(record, chunk);
	return write_record(writer, err);
}

int tracefile_add_text(struct tracefile_writer *writer, enum tracefile_text kind,
		       struct slice lines, struct error *err)
{
	uint16_t id = kind == TRACEFILE_KALLSYMS ? ID_RECORD_KALLSYMS : ID_RECORD_CMDLINES;

	if (lines.size > MAX_TEXT_BYTES - writer->text_bytes[kind])
		return error_set(err, -EFBIG, "a recording holds at most %d MB of names",
				 TRACEFILE_MAX_SECTION_MB);

	int rc = write_packed_record(writer, id, lines, err);

	if (rc == 0)
		writer->text_bytes[kind] += lines.size;
	return rc;
}

int tracefile_add_notes(struct tracefile_writer *writer, struct slice notes, struct error *err)
{
	return write_packed_record(writer, ID_RECORD_NOTES, notes, err);
}

int tracefile_add_samples(struct tracefile_writer *writer, struct slice chunk, struct error *err)
{
	encoder_bytes(begin_record(writer, ID_RECORD_SAMPLES), chunk);
	return write_record(writer, err);
}

int tracefile_add_checkpoint(struct tracefile_writer *writer, int64_t ts, struct error *err)
{
	encoder_number(begin_record(writer, ID_RECORD_CHECKPOINT), ts, 8);
	return write_record(writer, err);
}

int tracefile_add_end(struct tracefile_writer *writer, struct error *err)
{
	begin_record(writer, ID_RECORD_END);
	return write_record(writer, err);
}

uint64_t tracefile_writer_size(const struct tracefile_writer *writer)
{
	return writer->size;
}
