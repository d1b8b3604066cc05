#include "common/tracefile/piece.h"

#include "common/base/cursor.h"
#include "common/base/mem.h"

struct piece *piece_copy(const struct piece *piece)
{
	struct piece *copy = mem_new(1, sizeof(*copy) + piece->bytes.size + 1);

	*copy = *piece;
	copy->bytes.data = (char *)(copy + 1);
	if (piece->bytes.size)
		memcpy(copy + 1, piece->bytes.data, piece->bytes.size);
	return copy;
}

int piece_write(const struct piece *piece, struct tracefile_writer *writer, struct error *err)
{
	struct cursor in = cursor_of(piece->bytes, false);
	const char *system;

	switch (piece->kind) {
	case PIECE_FORMAT:
		system = cursor_string(&in);
		return tracefile_add_format(writer, system, cursor_rest(&in), err);
	case PIECE_PAGES:
		return tracefile_add_chunk(writer, piece->instance, piece->cpu, piece->bytes, err);
	case PIECE_KALLSYMS:
		return tracefile_add_text(writer, TRACEFILE_KALLSYMS, piece->bytes, err);
	case PIECE_CMDLINES:
		return tracefile_add_text(writer, TRACEFILE_CMDLINES, piece->bytes, err);
	case PIECE_NOTES:
		return tracefile_add_notes(writer, piece->bytes, err);
	case PIECE_SAMPLES:
		return tracefile_add_samples(writer, piece->bytes, err);
	default:
		return tracefile_add_checkpoint(writer, piece->ts, err);
	}
}
