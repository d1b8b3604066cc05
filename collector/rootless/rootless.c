#include "collector/rootless/rootless.h"

#include "common/base/clock.h"
#include "common/tracefile/layout.h"

/* A CPU's pages are packed when there are this many bytes of them. */
#define CHUNK_BYTES (256 << 10)

int rootless_new(int64_t buffer_bytes, bool wants_arguments, struct note_buffer *notes,
		 struct rootless **out, struct error *err)
{
	AUTO(rootless) struct rootless *rootless = mem_new(1, sizeof(*rootless));
	uint32_t cpu_count = 0;

	process_notes_init(&rootless->processes, wants_arguments, notes);
	rootless->transcriber.processes = &rootless->processes;
	rootless->packer = tracefile_packer_new();

	int rc = task_rings_open(&rootless->rings, buffer_bytes, err);

	if (rc < 0)
		return rc;
	ARRAY_EACH(ring, rootless->rings.rings)
		cpu_count = ring->records.cpu + 1;
	rootless->header = page_writer_header(cpu_count);
	rootless->header.format_version = TRACEFILE_FORMAT_SCOPE_ONLY;
	*out = MOVE(rootless);
	return 0;
}

void rootless_free(struct rootless *rootless)
{
	if (!rootless)
		return;
	task_rings_cleanup(&rootless->rings);
	transcriber_cleanup(&rootless->transcriber);
	process_notes_cleanup(&rootless->processes);
	tracefile_packer_free(rootless->packer);
	free(rootless);
}

static void write_pages(struct rootless *rootless, struct journal *journal, size_t least_bytes)
{
	ARRAY_EACH(cpu, rootless->transcriber.cpus) {
		struct piece piece = { .kind = PIECE_PAGES,
				       .cpu = cpu - rootless->transcriber.cpus.items };
		struct buffer *pages = &cpu->writer.pages;
		struct error err;

		if (pages->size < least_bytes)
			continue;
		if (tracefile_pack(rootless->packer, buffer_slice(pages), &piece.bytes, &err) < 0)
			journal_fail(journal, &err);
		else
			journal_add(journal, &piece);
		buffer_truncate(pages, 0);
	}
}

bool rootless_read(struct rootless *rootless, struct journal *journal)
{
	process_notes_begin_round(&rootless->processes);
	rootless->reached_ts = clock_now_ns();
	task_rings_begin_round(&rootless->rings, rootless->reached_ts);
	for (const struct task_ring *ring; (ring = task_rings_next(&rootless->rings));)
		transcriber_take(&rootless->transcriber, ring->records.cpu, &ring->next);

	bool is_due_soon = process_notes_end_round(&rootless->processes);

	write_pages(rootless, journal, CHUNK_BYTES);
	return is_due_soon;
}

void rootless_flush(struct rootless *rootless, struct journal *journal)
{
	write_pages(rootless, journal, 1);
	journal_add_notes(journal, rootless->processes.notes);
	journal_add(journal,
		    &(struct piece){ .kind = PIECE_CHECKPOINT, .ts = rootless->reached_ts });
}

void rootless_finish(struct rootless *rootless, struct journal *journal)
{
	rootless_read(rootless, journal);
	ARRAY_EACH(ring, rootless->rings.rings)
		if (task_ring_may_hide_loss(ring))
			transcriber_lose(&rootless->transcriber, ring->records.cpu, NOTE_UNKNOWN);
	rootless_flush(rootless, journal);
}
