/*
 * Walks percept's private sections. In a spool they hold everything and run to the file's end; in a
 * finished file they hold the notes. After one that is not whole, the walk searches byte by byte
 * for the next record whose checksum is right. What lies between is damage (damage.h), unless it is
 * the beginning of a record that the file's end has cut short.
 */
#include "common/base/idmap.h"
#include "common/tracefile/metadata.h"

#define SEARCH_WINDOW_BYTES (64 << 10)
/* A file of false headers must not take quadratic time, so searches read only this many times it.
 */
#define SEARCH_READS_OF_FILE 8

struct walk {
	struct tracefile *file;
	uint64_t end;
	uint64_t search_bytes_left;
	uint64_t damage_offset; /* of the latest damage that whole records follow, or 0 */
	int64_t first_checkpoint;
	struct buffer window; /* of the file, for searches */
	uint64_t window_offset;
	struct buffer record;
	struct idmap streams; /* instance and CPU to an index into file->streams, plus 1 */
};

static void walk_cleanup(struct walk *walk)
{
	buffer_cleanup(&walk->record);
	buffer_cleanup(&walk->window);
	idmap_cleanup(&walk->streams);
}

/* 1: walk->record is the whole record at `offset`. 0: there is none. */
static int read_record(struct walk *walk, uint64_t offset, struct error *err)
{
	const struct tracefile *file = walk->file;
	uint64_t end = walk->end;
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

/* Whether a section's header has a record's id, no flags and no description. */
static bool begins_record(const struct tracefile *file, const char *header)
{
	uint16_t id = load_u16(header, file->big_endian);

	return id > ID_PERCEPT && id <= ID_RECORD_LAST && memcmp(header + 2, "\0\0\0\0\0", 6) == 0;
}

/* 1: walk->record is the first whole record after *offset, which is moved there. 0: there is none.
 */
static int find_record(struct walk *walk, uint64_t *offset, struct error *err)
{
	struct buffer *window = &walk->window;

	for (uint64_t at = *offset + 1;
	     at + SECTION_HEADER_BYTES <= walk->end && walk->search_bytes_left; at++) {
		int rc = 0;

		if (at + SECTION_HEADER_BYTES > walk->window_offset + window->size) {
			buffer_truncate(window, 0);
			walk->window_offset = at;
			rc = input_read(
				walk->file,
				(struct extent){ at, MIN(walk->end - at, SEARCH_WINDOW_BYTES) },
				"notes", window, err);
		}
		if (rc < 0)
			return rc == -ENODATA ? 0 : rc;
		if (!begins_record(walk->file, window->data + (at - walk->window_offset)))
			continue;
		rc = read_record(walk, at, err);
		if (rc) {
			*offset = at;
			return rc;
		}
		walk->search_bytes_left -= MIN(walk->record.size, walk->search_bytes_left);
	}
	return 0;
}

static void count_damage(struct walk *walk, uint64_t bytes)
{
	struct tracefile *file = walk->file;

	if (!file->damage.places++ && walk->first_checkpoint > 0 &&
	    file->checkpoint > walk->first_checkpoint)
		file->damage.sound_ns = file->checkpoint - walk->first_checkpoint;
	file->damage.bytes += bytes;
}

/* 1: walk->record is the next whole record, and *offset its place. 0: there are no more. */
static int next_record(struct walk *walk, uint64_t *offset, struct error *err)
{
	uint64_t from = *offset;
	int rc = read_record(walk, from, err);

	if (rc || from >= walk->end)
		return rc;

	const struct buffer *record = &walk->record;
	bool is_cut =
		record->size < SECTION_HEADER_BYTES ||
		(record->size == SECTION_HEADER_BYTES && begins_record(walk->file, record->data));

	walk->search_bytes_left -= MIN(record->size, walk->search_bytes_left);
	rc = find_record(walk, offset, err);
	if (rc > 0)
		walk->damage_offset = from;
	if (rc > 0 || !is_cut || !walk->search_bytes_left)
		count_damage(walk, (rc > 0 ? *offset : walk->end) - from);
	return rc;
}

/* Gives the stream an empty chunk if there has been damage since its last one. */
static void mark_damage(const struct walk *walk, struct tracefile_stream *stream)
{
	size_t count = stream->chunks.count;

	if (walk->damage_offset > (count ? stream->chunks.items[count - 1].offset : 0))
		(void)ARRAY_PUSH(stream->chunks);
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

	mark_damage(walk, owner);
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
	case ID_RECORD_SAMPLES:
		*ARRAY_PUSH(file->samples) = (struct extent){ offset, walk->record.size };
		return 0;
	case ID_RECORD_CHECKPOINT:
		file->checkpoint = (int64_t)cursor_u64(&in);
		if (!walk->first_checkpoint)
			walk->first_checkpoint = file->checkpoint;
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
	struct extent stated = file->records;
	bool to_the_end = file->is_spool || !input_holds(file, stated);
	AUTO(walk)
	struct walk walk = { .file = file,
			     .end = to_the_end ? file->size : stated.offset + stated.size,
			     .search_bytes_left = SEARCH_READS_OF_FILE * file->size };
	uint64_t offset = stated.offset;
	int rc;

	if (file->is_spool && (file->streams.count || file->instances.count != 1))
		return input_damaged(err, "index");
	while ((rc = next_record(&walk, &offset, err)) > 0) {
		rc = use_record(&walk, offset, err);
		if (rc < 0)
			return rc;
		offset += walk.record.size;
	}
	for (size_t i = 0; file->is_spool && i < file->streams.count; i++)
		mark_damage(&walk, &file->streams.items[i]);
	file->records.size = offset - stated.offset;
	file->lacks_records = !file->is_spool && file->records.size != stated.size;
	return rc;
}
