#include "analyzer/ingest/call_jumps.h"

#include "common/tracefile/probe_note.h"

void call_jumps_cleanup(struct call_jumps *jumps)
{
	idmap_cleanup(&jumps->awaited);
	idmap_cleanup(&jumps->by_tid);
	free(jumps->latest.items);
}

static uint64_t key_of(int32_t tid, uint32_t function)
{
	return (uint64_t)function << 32 | (uint32_t)tid;
}

static bool take_awaited(struct call_jumps *jumps, int32_t tid, uint32_t function)
{
	bool is_awaited = idmap_get(&jumps->awaited, key_of(tid, function));

	if (is_awaited)
		idmap_remove(&jumps->awaited, key_of(tid, function));
	return is_awaited;
}

static struct call_jump *find_latest(const struct call_jumps *jumps, int32_t tid)
{
	uint32_t number = idmap_get(&jumps->by_tid, (uint32_t)tid);

	return number ? &jumps->latest.items[number - 1] : NULL;
}

void call_jumps_await(struct call_jumps *jumps, int32_t tid, uint32_t function)
{
	idmap_put(&jumps->awaited, key_of(tid, function), 1);
}

enum entry_cause call_jumps_enter(struct call_jumps *jumps, int32_t tid, uint32_t function,
				  struct call_jump here)
{
	struct call_jump *latest = find_latest(jumps, tid);
	bool is_own = take_awaited(jumps, tid, function);

	if (!latest || latest->target != here.target || latest->stack_pointer != here.stack_pointer)
		return ENTRY_BY_CALL;
	*latest = (struct call_jump){ 0 };
	return is_own ? ENTRY_BY_LOOP : ENTRY_BY_TAIL_CALL;
}

bool call_jumps_pass(struct call_jumps *jumps, int32_t tid, uint32_t function, unsigned roles,
		     struct call_jump jump)
{
	struct call_jump *latest = find_latest(jumps, tid);
	bool is_awaited = take_awaited(jumps, tid, function);

	if (latest && is_awaited && (roles & SITE_STAY))
		*latest = (struct call_jump){ 0 };
	if (roles & SITE_JUMP) {
		if (!latest) {
			latest = ARRAY_PUSH(jumps->latest);
			idmap_put(&jumps->by_tid, (uint32_t)tid, jumps->latest.count);
		}
		*latest = jump;
		call_jumps_await(jumps, tid, function);
	}
	return is_awaited || !(roles & SITE_ARRIVAL);
}
