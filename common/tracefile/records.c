/*
 * Walks percept's private sections. In a spool they hold everything and run to the file's end; in a
 * finished file they hold the notes. The walk stops at the first that is not whole.
 */
#include "common/base/idmap.h"
#include "common/tracefile/metadata.h"

struct walk {
	struct tracefile *file;
	struct buffer record;
	struct idmap streams; /* instance and CPU to an index into file->streams, plus 1 */
};

static void walk_cleanup(struct walk *walk)
{
	buffer_cleanup(&walk->record);
	idmap_cleanup(&walk->streams);
}

/* 1: walk->record is the whole record at `offset`. 0: there is none. */
static int read_record(struct walk *walk, uint64_t offset, uint64_t end, struct error *err)
{
	const struct tracefile *file = walk->file;
	struct buffer *record = &walk->record;
	struct extent header = { offset, SECTION_HEADER_BYTES };

	buffer_truncate(record, 0);
	if (offset > end || end - offset < header.size)
		return 0;

	int rc = input_read(file, header, "notes", record, err);

	if (rc == 0) {
		struct extent body = { offset + header.size,
				       load_u64(record->data + 8, file->big_endian) };

		if (body.size < RECORD_CHECKSUM_BYTES || body.size > end - body.offset)
			return 0;
		rc = input_read(file, body, "notes", record, err);
	}
	/* A spool that is still being written shrinks after a failed write. */
	if (rc < 0)
		return rc == -ENODATA || rc == -EFBIG ? 0 : rc;
	return load_u32(record->data + header.size, file->big_endian) ==
	       record_checksum(buffer_slice(record));
}

static int add_chunk(struct walk *walk, struct cursor *in, struct extent payload, struct error *err)
{
	struct tracefile *file = walk->file;
	struct tracefile_stream stream = { .page_size = file->page_size, .is_packed = true };
	int rc = 0;

	stream.instance = cursor_u32(in);
	stream.cpu = cursor_u32(in);
	if (in->left < CHUNK_HEADER_BYTES || stream.instance > TRACEFILE_CALLS || !file->is_spool)
		return input_damaged(err, "events");
	if (stream.instance == file->instances.count)
		rc = metadata_add_instance(file, TRACEFILE_CALLS_NAME,
					   file->instances.items[0].clock, err);

	uint64_t key = (uint64_t)stream.instance << 32 | stream.cpu;

	if (rc >= 0 && !idmap_get(&walk->streams, key)) {
		rc = metadata_add_stream(file, &stream, err);
		if (rc == 0)
			idmap_put(&walk->streams, key, file->streams.count);
	}
	if (rc < 0)
		return rc;

	struct tracefile_stream *owner = &file->streams.items[idmap_get(&walk->streams, key) - 1];

	*ARRAY_PUSH(owner->chunks) =
		(struct extent){ payload.offset + payload.size - in->left, in->left };
	return 0;
}

static int add_format(struct tracefile *file, struct cursor *in, struct error *err)
{
	const char *system = cursor_string(in);
	int rc = metadata_count_bytes(file, in->left, err);

	return rc < 0 ? rc : metadata_add_format(file, system, cursor_rest(in), err);
}

static int use_record(struct walk *walk, uint64_t offset, struct error *err)
{
	struct tracefile *file = walk->file;
	struct cursor in = input_cursor(file, &walk->record);
	uint16_t id = cursor_u16(&in);

	cursor_bytes(&in, SECTION_HEADER_BYTES - 2 + RECORD_CHECKSUM_BYTES);

	struct extent payload = { offset + walk->record.size - in.left, in.left };

	switch (id) {
	case ID_RECORD_FORMAT:
		return add_format(file, &in, err);
	case ID_RECORD_CHUNK:
		return add_chunk(walk, &in, payload, err);
	case ID_RECORD_KALLSYMS:
	case ID_RECORD_CMDLINES:
		*ARRAY_PUSH(file->text_parts) =
			(struct tracefile_text_part){ id == ID_RECORD_KALLSYMS ? TRACEFILE_KALLSYMS
									       : TRACEFILE_CMDLINES,
						      TEXT_PART_CHUNK, payload };
		return 0;
	case ID_RECORD_NOTES:
		*ARRAY_PUSH(file->notes) = (struct extent){ offset, walk->record.size };
		return 0;
	case ID_RECORD_CHECKPOINT:
		file->checkpoint = (int64_t)cursor_u64(&in);
		return 0;
	case ID_RECORD_END:
		file->has_end = true;
		return 0;
	default:
		return 0;
	}
}

int records_read(struct tracefile *file, struct error *err)
{
	AUTO(walk) struct walk walk = { .file = file };
	struct extent stated = file->records;
	bool to_the_end = file->is_spool || !input_holds(file, stated);
	uint64_t end = to_the_end ? file->size : stated.offset + stated.size;
	uint64_t offset = stated.offset;
	int rc;

	if (file->is_spool && (file->streams.count || file->instances.count != 1))
		return input_damaged(err, "index");
	while ((rc = read_record(&walk, offset, end, err)) > 0) {
		rc = use_record(&walk, offset, err);
		if (rc < 0)
			return rc;
		offset += walk.record.size;
	}
	file->records.size = offset - stated.offset;
	file->lacks_records = !file->is_spool && file->records.size != stated.size;
	return rc;
}
