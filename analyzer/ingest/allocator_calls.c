/*
 * A block is freed at a call's entry and allocated at its return, because another thread may be
 * given the same address at any time between the two:
 *
 *	enter realloc(A, 90)	free A
 *	  enter malloc(90)
 *	  return B
 *	  enter free(A)
 *	return B		alloc B, 90 bytes
 *
 * Only a thread's outermost call allocates, so each thread has at most one call open. A return with
 * no open call is that of an entry which the kernel filtered out.
 *
 * That is right only if the inner calls' blocks were freed or hold the result, and if the result is
 * freed by its own address. The calls that break either rule are counted.
 */
#include "analyzer/ingest/allocator_calls.h"

/* A call with no return and more than this many inside it is over, and they were later calls. */
#define MAX_NESTED_CALLS 2

void allocator_calls_cleanup(struct allocator_calls *calls)
{
	idmap_cleanup(&calls->by_tid);
	idmap_cleanup(&calls->offset_by_outer);
	idmap_cleanup(&calls->offset_by_inner);
	free(calls->open.items);
}

int64_t allocator_calls_unseen(const struct allocator_calls *calls)
{
	int64_t count = calls->given_up;

	ARRAY_EACH(call, calls->open)
		count += call->is_out_of_sight || call->nested_calls > MAX_NESTED_CALLS;
	return count;
}

void allocator_calls_forget(struct allocator_calls *calls)
{
	calls->given_up = allocator_calls_unseen(calls);
	idmap_cleanup(&calls->by_tid);
	calls->open.count = 0;
}

static struct open_allocation *find_open(const struct allocator_calls *calls, int32_t tid)
{
	uint32_t number = idmap_get(&calls->by_tid, (uint32_t)tid);

	return number ? &calls->open.items[number - 1] : NULL;
}

static void close_call(struct allocator_calls *calls, struct open_allocation *call)
{
	int32_t tid = call->tid;

	*call = calls->open.items[--calls->open.count];
	idmap_put(&calls->by_tid, (uint32_t)call->tid, call - calls->open.items + 1);
	idmap_remove(&calls->by_tid, (uint32_t)tid);
}

static void give_up(struct allocator_calls *calls, struct open_allocation *call)
{
	calls->given_up++;
	close_call(calls, call);
}

static uint64_t argument(const struct allocator_entry *entry, unsigned number, uint64_t absent)
{
	return number ? entry->args[number - 1] : absent;
}

static int64_t size_of(const struct allocator_entry *entry)
{
	uint64_t size;

	if (__builtin_mul_overflow(argument(entry, entry->allocator.size, 0),
				   argument(entry, entry->allocator.count, 1), &size))
		return ALLOCATION_MAX_BYTES;
	return (int64_t)MIN(size, (uint64_t)ALLOCATION_MAX_BYTES);
}

static void end_inner_call(struct open_allocation *call, uint64_t address)
{
	int64_t size = size_of(&call->inner);

	call->inner.function = NULL;
	if (!address || size < call->inner.min_bytes)
		return;
	if (call->inner_count < MAX_INNER_BLOCKS)
		call->inner_blocks[call->inner_count++] =
			(struct inner_block){ address, (uint64_t)size };
	else
		call->has_more_blocks = true;
}

static void free_inner_block(struct open_allocation *call, uint64_t address)
{
	for (unsigned i = 0; i < call->inner_count; i++) {
		if (call->inner_blocks[i].address == address) {
			call->inner_blocks[i] = call->inner_blocks[--call->inner_count];
			return;
		}
	}
}

/* Yields whether there was a block at an offset in that inner one. */
static bool forget_offset(struct allocator_calls *calls, uint64_t inner_address)
{
	uint32_t offset = idmap_get(&calls->offset_by_inner, inner_address);

	if (!offset)
		return false;
	idmap_remove(&calls->offset_by_inner, inner_address);
	idmap_remove(&calls->offset_by_outer, inner_address + offset);
	return true;
}

static void check_free(struct allocator_calls *calls, uint64_t address)
{
	uint32_t offset = idmap_get(&calls->offset_by_outer, address);

	if (offset)
		forget_offset(calls, address - offset);
	else
		calls->offset_frees += forget_offset(calls, address);
}

static void check_inner_blocks(struct allocator_calls *calls, const struct open_allocation *call,
			       uint64_t result)
{
	bool hides = call->has_more_blocks;

	/* Another process may have left a block at this address. */
	forget_offset(calls, result);
	for (unsigned i = 0; i < call->inner_count; i++) {
		const struct inner_block *block = &call->inner_blocks[i];
		uint64_t offset = result - block->address;

		if (offset > block->size) {
			hides = true;
		} else if (offset && offset <= UINT32_MAX) {
			idmap_put(&calls->offset_by_inner, block->address, (uint32_t)offset);
			idmap_put(&calls->offset_by_outer, result, (uint32_t)offset);
		}
	}
	calls->hiding_calls += hides;
}

/* A jump through the PLT has no probe, but it leaves the return address where it was. */
static bool is_jump_from(const struct allocator_entry *outer, const struct allocator_entry *entry)
{
	return entry->stack_pointer == outer->stack_pointer &&
	       (entry->is_tail_call || (entry->return_address == outer->return_address &&
					entry->function != outer->function));
}

bool allocator_calls_enter(struct allocator_calls *calls, const struct allocator_entry *entry,
			   struct event *event)
{
	struct open_allocation *outer = find_open(calls, event->tid);
	uint64_t freed = argument(entry, entry->allocator.freed, 0);

	if (outer && is_jump_from(&outer->entry, entry)) {
		outer->has_jumped = true;
	} else if (outer && entry->stack_pointer >= outer->entry.stack_pointer) {
		give_up(calls, outer);
		outer = NULL;
	} else if (outer && entry->allocator.size) {
		outer->nested_calls++;
		outer->inner = *entry;
	}
	if (outer)
		free_inner_block(outer, freed);
	if (freed)
		check_free(calls, freed);
	if (!outer && entry->allocator.size) {
		*ARRAY_PUSH(calls->open) =
			(struct open_allocation){ .entry = *entry, .tid = event->tid };
		idmap_put(&calls->by_tid, (uint32_t)event->tid, calls->open.count);
	}
	if (!freed || (outer && freed == argument(&outer->entry, outer->entry.allocator.freed, 0)))
		return false;
	event->type = EVENT_FREE;
	event->heap = (struct event_heap){ .address = freed,
					   .is_resize = !outer && entry->allocator.size };
	return true;
}

static bool finish(struct allocator_calls *calls, struct open_allocation *call, uint64_t address,
		   struct event *event)
{
	const struct allocator_entry entry = call->entry;
	int64_t size = size_of(&entry);
	/* A resize to 0 that gives NULL has freed its block. Any other that does has failed. */
	uint64_t kept = address || !size ? 0 : argument(&entry, entry.allocator.freed, 0);

	check_inner_blocks(calls, call, address);
	close_call(calls, call);
	if (!kept && (!address || size < entry.min_bytes))
		return false;
	event->type = EVENT_ALLOC;
	event->heap = (struct event_heap){
		.address = address,
		.kept_address = kept,
		.size = !address && size == ALLOCATION_MAX_BYTES ? EVENT_UNKNOWN : size,
		.function = slice_of(entry.function),
		.caller = slice_of(callers_find(calls->callers, entry.object, entry.bias,
						entry.return_address)),
	};
	return true;
}

bool allocator_calls_return(struct allocator_calls *calls, const struct allocator_return *exit,
			    struct event *event)
{
	struct open_allocation *call = find_open(calls, event->tid);

	if (call && call->inner.function && exit->stack_pointer == call->inner.stack_pointer)
		end_inner_call(call,
			       exit->is_unfinished || call->inner.allocator.out ? 0 : exit->result);
	if (!call || exit->stack_pointer < call->entry.stack_pointer)
		return false;

	bool is_own = exit->function == call->entry.function;

	if (exit->stack_pointer > call->entry.stack_pointer || (is_own && exit->is_unfinished)) {
		give_up(calls, call);
		return false;
	}
	if (exit->is_unfinished || (!is_own && !call->has_jumped))
		return false;
	if (!call->entry.allocator.out)
		return finish(calls, call, exit->result, event);
	/* It stored no address. That is right if it failed, or was asked for nothing. */
	calls->given_up += (int32_t)exit->result == 0 && size_of(&call->entry);
	close_call(calls, call);
	return false;
}

bool allocator_calls_store(struct allocator_calls *calls, uint64_t address, uint64_t value,
			   struct event *event)
{
	struct open_allocation *call = find_open(calls, event->tid);

	if (call && value && call->inner.function && call->inner.allocator.out &&
	    address == argument(&call->inner, call->inner.allocator.out, 0))
		end_inner_call(call, value);
	return call && value && call->entry.allocator.out &&
	       address == argument(&call->entry, call->entry.allocator.out, 0) &&
	       finish(calls, call, value, event);
}

/*
 * calloc often ends as `return memset(block, 0, size)`, and memset is chosen at run time. The zero
 * tells that from a jump to another calloc, which would have the size there.
 */
static bool is_clearing(const struct allocator_entry *entry, uint64_t first_argument,
			uint64_t second_argument)
{
	return entry->allocator.count && !entry->allocator.freed && (int32_t)second_argument == 0 &&
	       first_argument != argument(entry, entry->allocator.count, 0) &&
	       first_argument != (uint64_t)size_of(entry);
}

bool allocator_calls_hand_over(struct allocator_calls *calls, const struct allocator_return *exit,
			       uint64_t second_argument, struct event *event)
{
	struct open_allocation *call = find_open(calls, event->tid);

	if (call && call->inner.function && exit->stack_pointer == call->inner.stack_pointer &&
	    is_clearing(&call->inner, exit->result, second_argument))
		end_inner_call(call, exit->result);
	if (!call || exit->stack_pointer != call->entry.stack_pointer)
		return false;
	call->is_out_of_sight = true;
	return is_clearing(&call->entry, exit->result, second_argument) &&
	       allocator_calls_return(calls, exit, event);
}

void allocator_calls_jump(struct allocator_calls *calls, int32_t tid,
			  const struct allocator_return *exit)
{
	struct open_allocation *call = find_open(calls, tid);

	if (call && exit->function == call->entry.function &&
	    exit->stack_pointer == call->entry.stack_pointer)
		call->has_jumped = true;
}
