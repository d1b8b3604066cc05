/* What a wake-up came from, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void an_interrupted_task_is_not_the_waker(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2), IN("hardirq", 10, "timer_enter", ""),
	      IN("hardirq", 11, "waking", ",'target_tid':1"), IN("hardirq", 12, "timer_exit", ""),
	      SWITCH(20, 0, "R+", 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|timer|-");
}

static void a_completion_in_a_hard_interrupt_is_the_disk(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "D", 0), IN("hardirq", 10, "block_complete", ""),
	      IN("hardirq", 11, "waking", ",'target_tid':1"), SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|disk|-");
	ASSERT_ROWS(store, "SELECT io_ns, sleeping_ns FROM thread_summary", "6|0");
}

static void a_journal_thread_stands_for_the_disk_and_a_vfork_child_does_not(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      LINE(5, "switch", ",'prev_state':'D','next_tid':2,'next_name':'jbd2/vda-8'"),
	      WAKE(15, 0, 1), SWITCH(20, 0, "S", 1), LINE(21, "fork", ",'child_tid':3"),
	      SWITCH(22, 0, "D", 3), WAKE(29, 0, 1), END(30));

	ASSERT_ROWS(store,
		    "SELECT io_ns, sleeping_ns FROM thread_summary JOIN thread USING (utid) WHERE "
		    "tid = 1",
		    "10|7");
}

static void a_loopback_packet_leads_the_path_to_its_sender(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2), LINE(20, "softirq_raise", ",'vector':3"),
	      IN("softirq", 21, "softirq_enter", ",'vector':3"),
	      IN("softirq", 22, "waking", ",'target_tid':1"),
	      IN("softirq", 23, "softirq_exit", ",'vector':3"), SWITCH(25, 0, "S", 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "17|network|-");
	ASSERT_ROWS(store,
		    "SELECT ts, dur, tid, state FROM critical_path JOIN thread USING (utid) ORDER "
		    "BY ts",
		    "5|17|2|Running 22|3|1|R 25|5|1|Running");
}

static void a_network_cards_handler_is_the_network(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 0),
	      IN("hardirq", 10, "irq_enter", ",'name':'virtio0-input.0'"),
	      IN("hardirq", 11, "waking", ",'target_tid':1"), IN("hardirq", 12, "irq_exit", ""),
	      SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|network|-");
}

static void a_timers_handler_is_a_timer(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 0),
	      IN("hardirq", 10, "irq_enter", ",'name':'arch_timer'"),
	      IN("hardirq", 11, "waking", ",'target_tid':1"), IN("hardirq", 12, "irq_exit", ""),
	      SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|timer|-");
}

static void any_other_handler_is_an_interrupt(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 0),
	      IN("hardirq", 10, "irq_enter", ",'name':'nvidia'"),
	      IN("hardirq", 11, "waking", ",'target_tid':1"), IN("hardirq", 12, "irq_exit", ""),
	      SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|irq|-");
}

static void text_without_flags_shows_an_interrupt_by_its_entry(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2),
	      IN("unknown", 10, "softirq_enter", ",'vector':4"),
	      IN("unknown", 11, "waking", ",'target_tid':1"), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|disk|-");
}

static void text_without_flags_or_interrupts_has_no_waker(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2),
	      IN("unknown", 11, "waking", ",'target_tid':1"), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|unknown|-");
}

static void a_completion_does_not_explain_a_much_later_wakeup(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "D", 0), IN("hardirq", 10, "block_complete", ""),
	      IN("hardirq", 2000005, "waking", ",'target_tid':1"), END(3000000));

	ASSERT_ROWS(store, WAITS_OF(1), "2000000|irq|-");
}

static void a_worker_that_the_disk_woke_passes_that_on(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      LINE(5, "switch", ",'prev_state':'D','next_tid':2,'next_name':'kworker/0:1'"),
	      SWITCH(6, 0, "I", 0), IN("softirq", 10, "softirq_enter", ",'vector':4"),
	      IN("softirq", 10, "waking", ",'target_tid':2"),
	      IN("softirq", 10, "softirq_exit", ",'vector':4"), SWITCH(12, 0, "R", 2),
	      WAKE(15, 0, 1), END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "10|disk|-");
}

SUITE("causes", TEST(an_interrupted_task_is_not_the_waker),
      TEST(a_completion_in_a_hard_interrupt_is_the_disk),
      TEST(a_journal_thread_stands_for_the_disk_and_a_vfork_child_does_not),
      TEST(a_loopback_packet_leads_the_path_to_its_sender),
      TEST(a_network_cards_handler_is_the_network), TEST(a_timers_handler_is_a_timer),
      TEST(any_other_handler_is_an_interrupt),
      TEST(text_without_flags_shows_an_interrupt_by_its_entry),
      TEST(text_without_flags_or_interrupts_has_no_waker),
      TEST(a_completion_does_not_explain_a_much_later_wakeup),
      TEST(a_worker_that_the_disk_woke_passes_that_on));
