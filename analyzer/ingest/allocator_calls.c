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
 */
#include "analyzer/ingest/allocator_calls.h"

/* A call with no return and more than this many inside it is over, and they were later calls. */
#define MAX_NESTED_CALLS 2

void allocator_calls_cleanup(struct allocator_calls *calls)
{
	idmap_cleanup(&calls->by_tid);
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
	} else if (outer) {
		outer->nested_calls += entry->allocator.size != 0;
	}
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

	close_call(calls, call);
	if (!kept && (!address || size < entry.min_bytes))
		return false;
	event->type = EVENT_ALLOC;
	event->heap = (struct event_heap){
		.address = address,
		.kept_address = kept,
		.size = size,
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

	return call && value && call->entry.allocator.out &&
	       address == argument(&call->entry, call->entry.allocator.out, 0) &&
	       finish(calls, call, value, event);
}

/*
 * calloc often ends as `return memset(block, 0, size)`, and memset is chosen at run time. The zero
 * tells that from a jump to another calloc, which would have the size there.
 */
bool allocator_calls_hand_over(struct allocator_calls *calls, const struct allocator_return *exit,
			       uint64_t second_argument, struct event *event)
{
	struct open_allocation *call = find_open(calls, event->tid);

	if (!call || exit->stack_pointer != call->entry.stack_pointer)
		return false;
	call->is_out_of_sight = true;
	return call->entry.allocator.count && !call->entry.allocator.freed &&
	       (int32_t)second_argument == 0 &&
	       exit->result != argument(&call->entry, call->entry.allocator.count, 0) &&
	       exit->result != (uint64_t)size_of(&call->entry) &&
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
