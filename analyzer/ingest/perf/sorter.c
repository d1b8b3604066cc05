/* Each CPU's records are nearly in order already, so they are kept as runs, which a heap merges. */
#include "analyzer/ingest/perf/sorter.h"

#include "common/base/buffer.h"

/* A run's memory is released only when all of it has been taken. */
#define MAX_RUN_BYTES (60 * 1024)

struct entry {
	int64_t ts;
	size_t size; /* of the record that follows */
};

struct sorted_run {
	struct buffer entries;
	size_t at;
	int64_t first_ts, last_ts; /* of what is left */
	uint64_t number;
};

static void run_free(struct sorted_run *run)
{
	if (run)
		buffer_cleanup(&run->entries);
	free(run);
}

static size_t run_bytes(const struct sorted_run *run)
{
	return sizeof(*run) + run->entries.capacity;
}

void perfdata_sorter_cleanup(struct perfdata_sorter *sorter)
{
	run_free(sorter->open);
	run_free(sorter->spent);
	ARRAY_EACH(run, sorter->heap)
		run_free(*run);
	free(sorter->heap.items);
}

static bool precedes(const struct sorted_run *a, const struct sorted_run *b)
{
	return a->first_ts != b->first_ts ? a->first_ts < b->first_ts : a->number < b->number;
}

static void close_run(struct perfdata_sorter *sorter)
{
	struct sorted_run *run = MOVE(sorter->open);
	size_t at = sorter->heap.count;

	if (!run)
		return;
	(void)ARRAY_PUSH(sorter->heap);
	for (; at && precedes(run, sorter->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		sorter->heap.items[at] = sorter->heap.items[(at - 1) / 2];
	sorter->heap.items[at] = run;
	sorter->held_bytes += run_bytes(run);
}

/* Puts `run` in the place of the heap's first. */
static void sift_down(struct perfdata_sorter *sorter, struct sorted_run *run)
{
	struct sorted_run **heap = sorter->heap.items;
	size_t at = 0;

	for (size_t child = 1; child < sorter->heap.count; child = 2 * at + 1) {
		child += child + 1 < sorter->heap.count && precedes(heap[child + 1], heap[child]);
		if (!precedes(heap[child], run))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = run;
}

void perfdata_sorter_add(struct perfdata_sorter *sorter, int64_t ts, struct slice record)
{
	struct entry entry = { MAX(ts, sorter->released_ts), record.size };

	if (sorter->open &&
	    (entry.ts < sorter->open->last_ts || sorter->open->entries.size > MAX_RUN_BYTES))
		close_run(sorter);
	if (!sorter->open) {
		sorter->open = mem_new(1, sizeof(*sorter->open));
		sorter->open->first_ts = entry.ts;
		sorter->open->number = sorter->run_count++;
	}
	sorter->open->last_ts = entry.ts;
	buffer_add(&sorter->open->entries, &entry, sizeof(entry));
	buffer_add(&sorter->open->entries, record.data, record.size);
	sorter->latest_ts = MAX(sorter->latest_ts, entry.ts);
}

void perfdata_sorter_end_round(struct perfdata_sorter *sorter)
{
	close_run(sorter);
	sorter->safe_ts = sorter->round_ends[1];
	sorter->round_ends[1] = sorter->round_ends[0];
	sorter->round_ends[0] = sorter->latest_ts;
}

void perfdata_sorter_finish(struct perfdata_sorter *sorter)
{
	close_run(sorter);
	sorter->safe_ts = INT64_MAX;
}

static struct entry first_entry(const struct sorted_run *run)
{
	struct entry entry;

	memcpy(&entry, run->entries.data + run->at, sizeof(entry));
	return entry;
}

static bool has_due(const struct perfdata_sorter *sorter)
{
	return sorter->heap.count &&
	       ((sorter->safe_ts && sorter->heap.items[0]->first_ts <= sorter->safe_ts) ||
		sorter->held_bytes > sorter->max_bytes);
}

bool perfdata_sorter_take(struct perfdata_sorter *sorter, struct slice *record)
{
	if (!has_due(sorter))
		return false;
	close_run(sorter);
	run_free(MOVE(sorter->spent));

	struct sorted_run *run = sorter->heap.items[0];
	struct entry entry = first_entry(run);

	*record = (struct slice){ run->entries.data + run->at + sizeof(entry), entry.size };
	sorter->released_ts = entry.ts;
	run->at += sizeof(entry) + entry.size;
	if (run->at < run->entries.size) {
		run->first_ts = first_entry(run).ts;
	} else {
		sorter->held_bytes -= run_bytes(run);
		sorter->spent = run;
		run = sorter->heap.items[--sorter->heap.count];
	}
	sift_down(sorter, run);
	return true;
}
