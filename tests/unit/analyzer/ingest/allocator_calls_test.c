#include "analyzer/ingest/allocator_calls.h"
#include "tests/unit/common/bytes.h"

static const char MALLOC[] = "malloc", CALLOC[] = "calloc", REALLOC[] = "realloc", FREE[] = "free",
		  POSIX[] = "posix_memalign";

/* One thread's calls, and the events that they gave, as text. */
struct trial {
	struct allocator_calls calls;
	struct callers *callers;
	struct event event;
	struct buffer told;
};

static struct trial trial_new(void)
{
	struct callers *callers = callers_new();

	return (struct trial){ .calls.callers = callers, .callers = callers, .event.tid = 7 };
}

static void trial_cleanup(struct trial *trial)
{
	allocator_calls_cleanup(&trial->calls);
	callers_free(trial->callers);
	buffer_cleanup(&trial->told);
}

static void tell(struct trial *trial, bool has_event)
{
	const struct event_heap *heap = &trial->event.heap;

	if (has_event && trial->event.type == EVENT_FREE)
		buffer_printf(&trial->told, "-%d ", (int)heap->address);
	else if (has_event && heap->address)
		buffer_printf(&trial->told, "+%d:%d ", (int)heap->address, (int)heap->size);
	else if (has_event)
		buffer_printf(&trial->told, "=%d ", (int)heap->kept_address);
}

static void enter(struct trial *trial, const char *function, uint64_t stack_pointer, uint64_t first,
		  uint64_t second)
{
	struct allocator_entry entry = { .function = function,
					 .args = { first, second, second },
					 .stack_pointer = stack_pointer };

	ASSERT_INT(allocator_parse(function, &entry.allocator, &(struct error){ 0 }), 0);
	tell(trial, allocator_calls_enter(&trial->calls, &entry, &trial->event));
}

static void leave(struct trial *trial, const char *function, uint64_t stack_pointer,
		  uint64_t result)
{
	const struct allocator_return exit = { function, stack_pointer, result, false };

	tell(trial, allocator_calls_return(&trial->calls, &exit, &trial->event));
}

static void a_realloc_made_of_malloc_and_free_counts_once(void)
{
	AUTO(trial) struct trial trial = trial_new();

	enter(&trial, REALLOC, 900, 16, 90);
	enter(&trial, MALLOC, 800, 98, 0);
	leave(&trial, MALLOC, 800, 32);
	enter(&trial, FREE, 800, 16, 0);
	leave(&trial, REALLOC, 900, 32);
	CU_ASSERT_STRING_EQUAL(buffer_text(&trial.told), "-16 +32:90 ");
}

static void null_from_realloc_is_a_failure_unless_the_size_is_zero(void)
{
	AUTO(trial) struct trial trial = trial_new();

	enter(&trial, REALLOC, 900, 16, 90);
	leave(&trial, REALLOC, 900, 0);
	enter(&trial, REALLOC, 900, 16, 0);
	leave(&trial, REALLOC, 900, 0);
	CU_ASSERT_STRING_EQUAL(buffer_text(&trial.told), "-16 =16 -16 ");
}

static void the_return_of_a_function_that_was_jumped_to_ends_the_call(void)
{
	AUTO(trial) struct trial trial = trial_new();

	enter(&trial, REALLOC, 900, 0, 90);
	enter(&trial, MALLOC, 900, 90, 0);
	leave(&trial, MALLOC, 900, 32);
	leave(&trial, REALLOC, 900, 32);
	CU_ASSERT_STRING_EQUAL(buffer_text(&trial.told), "+32:90 ");
	ASSERT_INT(allocator_calls_unseen(&trial.calls), 0);
}

static void a_return_after_a_loss_pairs_with_nothing(void)
{
	AUTO(trial) struct trial trial = trial_new();

	enter(&trial, MALLOC, 900, 10, 0);
	allocator_calls_forget(&trial.calls);
	leave(&trial, MALLOC, 900, 32);
	enter(&trial, MALLOC, 900, 20, 0);
	leave(&trial, MALLOC, 900, 48);
	CU_ASSERT_STRING_EQUAL(buffer_text(&trial.told), "+48:20 ");
}

static void only_the_store_to_the_out_pointer_is_the_result(void)
{
	AUTO(trial) struct trial trial = trial_new();

	enter(&trial, POSIX, 900, 950, 64);
	tell(&trial, allocator_calls_store(&trial.calls, 500, 16, &trial.event));
	tell(&trial, allocator_calls_store(&trial.calls, 950, 128, &trial.event));
	leave(&trial, POSIX, 900, 0);
	ASSERT_INT(allocator_calls_unseen(&trial.calls), 0);
	enter(&trial, POSIX, 900, 950, 64);
	leave(&trial, POSIX, 900, 0);
	ASSERT_INT(allocator_calls_unseen(&trial.calls), 1);
	CU_ASSERT_STRING_EQUAL(buffer_text(&trial.told), "+128:64 ");
}

static void a_jump_to_memset_gives_the_block_and_one_to_another_calloc_does_not(void)
{
	AUTO(trial) struct trial trial = trial_new();
	struct allocator_return exit = { CALLOC, 900, 3, false };

	enter(&trial, CALLOC, 900, 3, 20);
	tell(&trial, allocator_calls_hand_over(&trial.calls, &exit, 20, &trial.event));
	enter(&trial, CALLOC, 900, 4, 20);
	exit.result = 4096;
	tell(&trial, allocator_calls_hand_over(&trial.calls, &exit, 0, &trial.event));
	CU_ASSERT_STRING_EQUAL(buffer_text(&trial.told), "+4096:80 ");
	ASSERT_INT(allocator_calls_unseen(&trial.calls), 1);
}

static void a_call_that_never_returned_and_hides_later_ones_is_counted(void)
{
	AUTO(trial) struct trial trial = trial_new();

	enter(&trial, MALLOC, 900, 10, 0);
	ASSERT_INT(allocator_calls_unseen(&trial.calls), 0);
	for (uint64_t address = 16; address <= 48; address += 16) {
		enter(&trial, MALLOC, 800, 10, 0);
		leave(&trial, MALLOC, 800, address);
	}
	ASSERT_INT(allocator_calls_unseen(&trial.calls), 1);
}

SUITE("allocator_calls", TEST(a_call_that_never_returned_and_hides_later_ones_is_counted),
      TEST(a_realloc_made_of_malloc_and_free_counts_once),
      TEST(null_from_realloc_is_a_failure_unless_the_size_is_zero),
      TEST(the_return_of_a_function_that_was_jumped_to_ends_the_call),
      TEST(a_return_after_a_loss_pairs_with_nothing),
      TEST(only_the_store_to_the_out_pointer_is_the_result),
      TEST(a_jump_to_memset_gives_the_block_and_one_to_another_calloc_does_not));
