/*
 * A block belongs to the process that allocated it, and any of its threads may free it. The free of
 * an address that is not live is ignored: that block is older than the recording, was inherited
 * through a fork, or was too small to be recorded.
 *
 * A resize frees its block at once, but the block is held back until its thread's next event, which
 * may say that the resize failed.
 *
 * To find the block around an address, blocks are also indexed by cell. One of 2^k bytes or more,
 * but under twice that, has order k, and its cell is its address / 2^k. Disjoint blocks of an order
 * have different cells, and each reaches at most two cells further.
 */
#include "analyzer/model/heaps.h"

#include "common/base/interner.h"

/* Blocks by a key. A zeroed one is empty. */
struct block_set {
	struct idmap by_key;  /* to an index in `list`, plus 1 */
	struct idmap by_cell; /* likewise */
	uint64_t orders;      /* a bit for each that it has held */
	ARRAY(struct keyed_block {
		uint64_t key;
		struct block block;
	})
	list;
};

struct heaps {
	const struct model *model;
	struct heaps_sink sink;
	ARRAY(struct block_set) live; /* by upid; each by address */
	struct block_set resizing;    /* by the utid that resizes */
	struct interner names;
	int64_t stopped_ts;
	bool has_missed_frees, has_layers;
};

#define ORDERS 64
#define CELLS_REACHED 3

static unsigned order_of(const struct block *block)
{
	return ORDERS - 1 - (unsigned)__builtin_clzll((uint64_t)block->size | 1);
}

static uint64_t cell_key(uint64_t cell, unsigned order)
{
	return cell * ORDERS + order;
}

static uint64_t cell_key_of(const struct block *block)
{
	return cell_key(block->address >> order_of(block), order_of(block));
}

static void block_set_clear(struct block_set *set)
{
	idmap_cleanup(&set->by_key);
	idmap_cleanup(&set->by_cell);
	free(set->list.items);
	*set = (struct block_set){ 0 };
}

static void block_set_put(struct block_set *set, uint64_t key, const struct block *block)
{
	*ARRAY_PUSH(set->list) = (struct keyed_block){ key, *block };
	idmap_put(&set->by_key, key, set->list.count);
	idmap_put(&set->by_cell, cell_key_of(block), set->list.count);
	set->orders |= 1ULL << order_of(block);
}

static bool block_set_take(struct block_set *set, uint64_t key, struct block *out)
{
	uint32_t number = idmap_get(&set->by_key, key);

	if (!number)
		return false;

	struct keyed_block *slot = &set->list.items[number - 1];

	*out = slot->block;
	*slot = set->list.items[--set->list.count];
	idmap_put(&set->by_key, slot->key, number);
	idmap_remove(&set->by_key, key);
	idmap_put(&set->by_cell, cell_key_of(&slot->block), number);
	idmap_remove(&set->by_cell, cell_key_of(out));
	return true;
}

/* A block in which `block` begins, of its order or above; or NULL. */
static const struct block *block_set_find_around(const struct block_set *set,
						 const struct block *block)
{
	for (unsigned order = order_of(block); order < ORDERS && set->orders >> order; order++) {
		if (!(set->orders >> order & 1))
			continue;
		for (unsigned back = 0; back < CELLS_REACHED; back++) {
			uint32_t number = idmap_get(
				&set->by_cell, cell_key((block->address >> order) - back, order));

			if (!number || number > set->list.count)
				continue;

			const struct block *other = &set->list.items[number - 1].block;

			if (block->address - other->address < (uint64_t)other->size)
				return other;
		}
	}
	return NULL;
}

struct heaps *heaps_new(const struct model *model, struct heaps_sink sink)
{
	struct heaps *heaps = mem_new(1, sizeof(*heaps));

	*heaps = (struct heaps){ .model = model, .sink = sink, .stopped_ts = NO_TS };
	return heaps;
}

void heaps_free(struct heaps *heaps)
{
	if (!heaps)
		return;
	ARRAY_EACH(heap, heaps->live)
		block_set_clear(heap);
	free(heaps->live.items);
	block_set_clear(&heaps->resizing);
	interner_cleanup(&heaps->names);
	free(heaps);
}

static struct block_set *heap_of(struct heaps *heaps, uint32_t utid)
{
	uint32_t upid = model_upid(heaps->model, utid);

	while (heaps->live.count <= upid)
		*ARRAY_PUSH(heaps->live) = (struct block_set){ 0 };
	return &heaps->live.items[upid];
}

static void end_block(const struct heaps *heaps, struct block *block, enum block_end end,
		      int64_t ts)
{
	block->end = end;
	block->end_ts = end == BLOCK_LIVE ? NO_TS : MAX(ts, block->ts);
	heaps->sink.ended(heaps->sink.context, block);
}

static void end_heap(const struct heaps *heaps, struct block_set *heap, enum block_end end,
		     int64_t ts)
{
	ARRAY_EACH(slot, heap->list)
		end_block(heaps, &slot->block, end, ts);
	block_set_clear(heap);
}

static void add_block(struct heaps *heaps, struct block_set *heap, const struct block *block)
{
	const struct block *around = block_set_find_around(heap, block);
	bool is_layered =
		around && around->function != block->function && around->size > block->size;
	struct block earlier;

	heaps->has_layers |= is_layered;
	heaps->has_missed_frees |= around && !is_layered;
	if (block_set_take(heap, block->address, &earlier)) {
		heaps->has_missed_frees |= !is_layered;
		end_block(heaps, &earlier, BLOCK_REUSED, heaps->model->now);
	}
	block_set_put(heap, block->address, block);
}

static void settle_resize(struct heaps *heaps, uint32_t utid, uint64_t kept_address)
{
	struct block block;

	if (!block_set_take(&heaps->resizing, utid, &block))
		return;
	if (block.address != kept_address) {
		end_block(heaps, &block, BLOCK_RESIZED, block.end_ts);
		return;
	}
	block.free_utid = 0;
	add_block(heaps, heap_of(heaps, utid), &block);
}

static const char *keep_name(struct heaps *heaps, struct slice name)
{
	return name.size ? interner_keep(&heaps->names, name) : NULL;
}

static void on_alloc(struct heaps *heaps, uint32_t utid, const struct event *event)
{
	settle_resize(heaps, utid, event->heap.kept_address);
	if (event->heap.address && event->heap.size != EVENT_UNKNOWN)
		add_block(heaps, heap_of(heaps, utid),
			  &(struct block){ .ts = event->ts,
					   .address = event->heap.address,
					   .size = event->heap.size,
					   .function = keep_name(heaps, event->heap.function),
					   .caller = keep_name(heaps, event->heap.caller),
					   .utid = utid });
}

static void on_free(struct heaps *heaps, uint32_t utid, const struct event *event)
{
	struct block block;

	if (event->heap.is_resize)
		settle_resize(heaps, utid, 0);
	if (!block_set_take(heap_of(heaps, utid), event->heap.address, &block))
		return;
	block.free_utid = utid;
	block.end_ts = event->ts;
	if (event->heap.is_resize)
		block_set_put(&heaps->resizing, utid, &block);
	else
		end_block(heaps, &block, BLOCK_FREED, event->ts);
}

/* The blocks of a process that has exited end with it, and all others as `end` says. */
static void end_all(struct heaps *heaps, enum block_end end, int64_t ts)
{
	const struct model *model = heaps->model;

	ARRAY_EACH(heap, heaps->live) {
		if (!heap->list.count)
			continue;

		uint32_t upid = model_upid(model, heap->list.items->block.utid);
		int64_t exit_ts = model->processes.items[upid].end_ts;

		end_heap(heaps, heap, exit_ts == NO_TS ? end : BLOCK_EXIT,
			 exit_ts == NO_TS ? ts : exit_ts);
	}
	ARRAY_EACH(slot, heaps->resizing.list)
		end_block(heaps, &slot->block, BLOCK_RESIZED, slot->block.end_ts);
	block_set_clear(&heaps->resizing);
}

void heaps_feed(struct heaps *heaps, const struct event *event)
{
	if (heaps->stopped_ts != NO_TS)
		return;
	if (event->type == EVENT_ALLOC_STOP) {
		heaps->stopped_ts = event->ts;
		end_all(heaps, BLOCK_UNTRACED, event->ts);
		return;
	}

	uint32_t utid =
		model_utid(heaps->model, event->type == EVENT_EXEC ? event->exec.tid : event->tid);

	if (!utid)
		return;
	if (event->type == EVENT_ALLOC)
		on_alloc(heaps, utid, event);
	else if (event->type == EVENT_FREE)
		on_free(heaps, utid, event);
	else if (event->type == EVENT_EXEC && heaps->live.count)
		end_heap(heaps, heap_of(heaps, utid), BLOCK_EXEC, event->ts);
}

void heaps_finish(struct heaps *heaps)
{
	end_all(heaps, BLOCK_LIVE, NO_TS);
}

int64_t heaps_stopped_ts(const struct heaps *heaps)
{
	return heaps->stopped_ts;
}

bool heaps_have_missed_frees(const struct heaps *heaps)
{
	return heaps->has_missed_frees;
}

bool heaps_have_layers(const struct heaps *heaps)
{
	return heaps->has_layers;
}
