#include "analyzer/ingest/perfetto/sorter.h"

#include "common/base/buffer.h"
#include "common/base/spill.h"

/* In a run, an entry is one of these and then its bytes, padded to whole records of the spill. */
struct header {
	int64_t ts;
	uint32_t size;
	int16_t cpu;
	uint8_t form, unused;
};
_Static_assert(sizeof(struct header) == SPILL_RECORD_BYTES, "a header is one record");

struct batch_entry {
	struct header header;
	size_t offset;
};

/* A sorted batch, and how far it has been read. */
struct run {
	struct spill_list list;
	size_t next_block, records_left;
	const char *records;
	void *block;
	struct header head;
};

struct sorter {
	size_t batch_bytes;
	ARRAY(struct batch_entry) batch;
	struct buffer bytes; /* the batch's, and later those of the entry that was taken last */

	struct spill *spill;
	ARRAY(struct run) runs;
	bool is_merging;
	ARRAY(size_t) heap; /* the runs that have a head, the earliest first */
	int64_t added, taken;
};

struct sorter *sorter_new(size_t batch_bytes)
{
	struct sorter *sorter = mem_new(1, sizeof(*sorter));

	sorter->batch_bytes = batch_bytes;
	sorter->spill = spill_new(batch_bytes, 1);
	return sorter;
}

void sorter_free(struct sorter *sorter)
{
	if (!sorter)
		return;
	ARRAY_EACH(run, sorter->runs) {
		spill_list_cleanup(&run->list);
		free(run->block);
	}
	free(sorter->runs.items);
	free(sorter->heap.items);
	free(sorter->batch.items);
	buffer_cleanup(&sorter->bytes);
	spill_free(sorter->spill);
	free(sorter);
}

static int compare_headers(const struct header *a, const struct header *b)
{
	if (a->ts != b->ts)
		return COMPARE(a->ts, b->ts);
	return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->form, b->form);
}

static int compare_entries(const void *left, const void *right)
{
	const struct batch_entry *a = left, *b = right;
	int order = compare_headers(&a->header, &b->header);

	return order ? order : COMPARE(a->offset, b->offset);
}

static void end_batch(struct sorter *sorter)
{
	struct spill_list *list = &ARRAY_PUSH(sorter->runs)->list;

	ARRAY_SORT(sorter->batch, compare_entries);
	ARRAY_EACH(entry, sorter->batch) {
		memcpy(spill_append(sorter->spill, list), &entry->header, SPILL_RECORD_BYTES);
		for (size_t at = 0; at < entry->header.size; at += SPILL_RECORD_BYTES)
			memcpy(spill_append(sorter->spill, list),
			       sorter->bytes.data + entry->offset + at, SPILL_RECORD_BYTES);
	}
	sorter->batch.count = 0;
	buffer_truncate(&sorter->bytes, 0);
}

void sorter_add(struct sorter *sorter, const struct sorter_entry *entry)
{
	static const char padding[SPILL_RECORD_BYTES];
	size_t size = entry->bytes.size;

	*ARRAY_PUSH(sorter->batch) = (struct batch_entry){
		{ .ts = entry->ts, .size = size, .cpu = entry->cpu, .form = entry->form },
		sorter->bytes.size
	};
	buffer_add(&sorter->bytes, entry->bytes.data, size);
	/* Never by nothing, so that the offsets tell the order of adding. */
	buffer_add(&sorter->bytes, padding, SPILL_RECORD_BYTES - size % SPILL_RECORD_BYTES);
	sorter->added++;
	if (sorter->bytes.size + sorter->batch.count * sizeof(struct batch_entry) >=
	    sorter->batch_bytes)
		end_batch(sorter);
}

static bool read_record(struct sorter *sorter, struct run *run, void *out)
{
	if (!run->records_left)
		run->records = spill_read(sorter->spill, &run->list, run->next_block++, &run->block,
					  &run->records_left);
	if (!run->records_left)
		return false;
	memcpy(out, run->records, SPILL_RECORD_BYTES);
	run->records += SPILL_RECORD_BYTES;
	run->records_left--;
	return true;
}

static bool is_earlier(const struct sorter *sorter, size_t a, size_t b)
{
	int order = compare_headers(&sorter->runs.items[a].head, &sorter->runs.items[b].head);

	return order ? order < 0 : a < b;
}

static void sift_down(struct sorter *sorter, size_t at)
{
	size_t *heap = sorter->heap.items;

	for (size_t child; (child = 2 * at + 1) < sorter->heap.count; at = child) {
		size_t run = heap[at];

		child += child + 1 < sorter->heap.count &&
			 is_earlier(sorter, heap[child + 1], heap[child]);
		if (!is_earlier(sorter, heap[child], run))
			return;
		heap[at] = heap[child];
		heap[child] = run;
	}
}

static void start_merge(struct sorter *sorter)
{
	end_batch(sorter);
	free(sorter->batch.items);
	memset(&sorter->batch, 0, sizeof(sorter->batch));
	buffer_cleanup(&sorter->bytes);
	for (size_t i = 0; i < sorter->runs.count; i++)
		if (read_record(sorter, &sorter->runs.items[i], &sorter->runs.items[i].head))
			*ARRAY_PUSH(sorter->heap) = i;
	for (size_t at = sorter->heap.count / 2; at--;)
		sift_down(sorter, at);
	sorter->is_merging = true;
}

int sorter_next(struct sorter *sorter, struct sorter_entry *out, struct error *err)
{
	if (!sorter->is_merging)
		start_merge(sorter);
	if (!sorter->heap.count)
		return spill_check(sorter->spill, err);
	struct run *run = &sorter->runs.items[sorter->heap.items[0]];
	struct header head = run->head;
	char *bytes = buffer_reserve(&sorter->bytes, head.size + SPILL_RECORD_BYTES);

	for (size_t at = 0; at < head.size; at += SPILL_RECORD_BYTES)
		if (!read_record(sorter, run, bytes + at))
			return error_negative(spill_check(sorter->spill, err));
	*out = (struct sorter_entry){ head.ts, head.cpu, head.form, { bytes, head.size } };
	if (!read_record(sorter, run, &run->head))
		sorter->heap.items[0] = sorter->heap.items[--sorter->heap.count];
	sift_down(sorter, 0);
	sorter->taken++;
	return 1;
}

double sorter_progress(const struct sorter *sorter)
{
	return sorter->added ? (double)sorter->taken / (double)sorter->added : 0;
}
