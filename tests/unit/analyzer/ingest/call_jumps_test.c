#include "analyzer/ingest/call_jumps.h"
#include "common/base/cleanup.h"
#include "common/tracefile/probe_note.h"
#include "tests/unit/suite.h"

enum {
	ALICE = 10,
	BOB = 11
};
/* A function's address is its number too. */
enum {
	F = 0x100,
	G = 0x200
};

/* A site of f's. */
static bool pass(struct call_jumps *jumps, int32_t tid, unsigned roles, uint64_t target)
{
	return call_jumps_pass(jumps, tid, F, roles, (struct call_jump){ 900, target });
}

static enum entry_cause enter(struct call_jumps *jumps, uint32_t function, uint64_t stack_pointer)
{
	return call_jumps_enter(jumps, ALICE, function,
				(struct call_jump){ stack_pointer, function });
}

static void a_jump_accounts_for_one_arrival_of_its_own_thread(void)
{
	AUTO(call_jumps) struct call_jumps jumps = { 0 };

	CU_ASSERT(pass(&jumps, ALICE, SITE_JUMP, G));
	CU_ASSERT_FALSE(pass(&jumps, BOB, SITE_ARRIVAL, 0));
	CU_ASSERT(pass(&jumps, ALICE, SITE_ARRIVAL, 0));
	CU_ASSERT_FALSE(pass(&jumps, ALICE, SITE_ARRIVAL, 0));
}

static void a_jump_that_is_not_taken_accounts_for_nothing(void)
{
	AUTO(call_jumps) struct call_jumps jumps = { 0 };

	pass(&jumps, ALICE, SITE_JUMP, G);
	CU_ASSERT(pass(&jumps, ALICE, SITE_STAY, 0));
	ASSERT_INT(enter(&jumps, G, 900), ENTRY_BY_CALL);
	CU_ASSERT_FALSE(pass(&jumps, ALICE, SITE_ARRIVAL, 0));
}

static void an_entry_after_a_jump_is_a_tail_call_or_a_loop(void)
{
	AUTO(call_jumps) struct call_jumps jumps = { 0 };

	pass(&jumps, ALICE, SITE_JUMP, F);
	ASSERT_INT(enter(&jumps, F, 900), ENTRY_BY_LOOP);
	ASSERT_INT(enter(&jumps, F, 900), ENTRY_BY_CALL);
	pass(&jumps, ALICE, SITE_JUMP, G);
	ASSERT_INT(enter(&jumps, G, 500), ENTRY_BY_CALL); /* in a signal's handler */
	ASSERT_INT(enter(&jumps, G, 900), ENTRY_BY_TAIL_CALL);
}

SUITE("call_jumps", TEST(a_jump_accounts_for_one_arrival_of_its_own_thread),
      TEST(a_jump_that_is_not_taken_accounts_for_nothing),
      TEST(an_entry_after_a_jump_is_a_tail_call_or_a_loop));
