/* The rules of the model, each as a story whose answer was worked out on paper. */
#include "tests/unit/story.h"

#define STORY(lines) AUTO(store) struct store *store = story_load(lines, NULL)
#define LINE(ts, type, fields) "{'ts':" #ts ",'type':'" type "'" fields "}\n"
#define SWITCH(ts, cpu, state, next) \
	LINE(ts, "switch", ",'cpu':" #cpu ",'prev_state':'" state "','next_tid':" #next)
#define WAKE(ts, cpu, tid) LINE(ts, "waking", ",'cpu':" #cpu ",'target_tid':" #tid)
#define IN(context, ts, type, fields) LINE(ts, type, ",'context':'" context "'" fields)
#define END(ts) LINE(ts, "stop", "")
#define STATES_OF(tid)                                                                       \
	"SELECT ts, dur, state FROM thread_state JOIN thread USING (utid) WHERE tid = " #tid \
	" ORDER BY ts, dur"
#define WAITS_OF(tid)                                                              \
	"SELECT w.dur, wake_source, k.tid FROM wait w JOIN thread t USING (utid) " \
	"LEFT JOIN thread k ON k.utid = waker_utid WHERE t.tid = " #tid " ORDER BY ts LIMIT 1"

static void preemption_is_time_in_the_queue(void)
{
	STORY(SWITCH(100, 0, "R", 1) SWITCH(130, 0, "R+", 2) SWITCH(180, 0, "S", 1) END(200));

	ASSERT_ROWS(store, STATES_OF(1), "100|30|Running 130|50|R+ 180|20|Running");
	ASSERT_ROWS(store,
		    "SELECT voluntary, involuntary, delay_max_ns FROM thread_summary ORDER BY utid",
		    "0|1|50 1|0|-");
}

static void an_early_wake_makes_the_switch_out_a_queueing(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(0, 1, "R", 2) WAKE(10, 1, 1) SWITCH(12, 0, "S", 0)
		      SWITCH(20, 0, "R", 1) END(30));

	ASSERT_ROWS(store, STATES_OF(1), "0|12|Running 12|8|R 20|10|Running");
	ASSERT_ROWS(store, "SELECT tid FROM wakeup JOIN thread ON thread.utid = waker_utid", "2");
}

static void an_early_wake_before_another_changes_nothing(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(0, 1, "R", 2) WAKE(10, 1, 1) SWITCH(12, 0, "S", 0)
		      WAKE(17, 1, 1) SWITCH(20, 0, "R", 1) END(30));

	ASSERT_ROWS(store, STATES_OF(1), "0|12|Running 12|5|S 17|3|R 20|10|Running");
}

static void two_wake_events_are_one_wakeup_and_none_is_unknown(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(5, 0, "S", 2) WAKE(10, 0, 1)
		      LINE(13, "wakeup", ",'target_tid':1") SWITCH(20, 0, "S", 1)
			      LINE(23, "wakeup", ",'target_tid':2") SWITCH(30, 0, "S", 2)
				      SWITCH(40, 0, "S", 1) END(50));

	ASSERT_ROWS(store, "SELECT ts, dur FROM wakeup WHERE ts >= 10 ORDER BY ts",
		    "10|10 23|7 40|-");
	ASSERT_ROWS(store,
		    "SELECT unknown_ns FROM thread_summary JOIN thread USING (utid) WHERE tid = 1",
		    "10");
}

static void an_interrupted_task_is_not_the_waker(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(5, 0, "S", 2) IN("hardirq", 10, "timer_enter", "")
		      IN("hardirq", 11, "waking", ",'target_tid':1")
			      IN("hardirq", 12, "timer_exit", "") SWITCH(20, 0, "R+", 1) END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|timer|-");
}

static void a_completion_in_a_hard_interrupt_is_the_disk(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(5, 0, "D", 0) IN("hardirq", 10, "block_complete", "")
		      IN("hardirq", 11, "waking", ",'target_tid':1") SWITCH(20, 0, "R", 1) END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "6|disk|-");
	ASSERT_ROWS(store, "SELECT io_ns, sleeping_ns FROM thread_summary", "6|0");
}

static void a_journal_thread_stands_for_the_disk_and_a_vfork_child_does_not(void)
{
	STORY(SWITCH(0, 0, "R", 1) LINE(5, "switch",
					",'prev_state':'D','next_tid':2,'next_name':'jbd2/vda-8'")
		      WAKE(15, 0, 1) SWITCH(20, 0, "S", 1) LINE(21, "fork", ",'child_tid':3")
			      SWITCH(22, 0, "D", 3) WAKE(29, 0, 1) END(30));

	ASSERT_ROWS(store,
		    "SELECT io_ns, sleeping_ns FROM thread_summary JOIN thread USING (utid) WHERE "
		    "tid = 1",
		    "10|7");
}

static void a_loopback_packet_leads_the_path_to_its_sender(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(5, 0, "S", 2) LINE(20, "softirq_raise", ",'vector':3")
		      IN("softirq", 21, "softirq_enter", ",'vector':3")
			      IN("softirq", 22, "waking", ",'target_tid':1")
				      IN("softirq", 23, "softirq_exit", ",'vector':3")
					      SWITCH(25, 0, "S", 1) END(30));

	ASSERT_ROWS(store, WAITS_OF(1), "17|network|-");
	ASSERT_ROWS(store,
		    "SELECT ts, dur, tid, state FROM critical_path JOIN thread USING (utid) ORDER "
		    "BY ts",
		    "5|17|2|Running 22|3|1|R 25|5|1|Running");
}

static void a_missing_switch_is_a_gap(void)
{
	STORY(SWITCH(0, 0, "R", 1) WAKE(10, 0, 9) LINE(50, "switch", ",'prev_tid':2,'next_tid':0")
		      END(60));

	ASSERT_ROWS(store, "SELECT cpu, ts, dur, cause FROM gap", "0|10|40|missing_switch");
	ASSERT_ROWS(store, STATES_OF(1), "0|10|Running 10|50|unknown");
}

static void lost_events_are_a_gap_and_a_warning(void)
{
	STORY(SWITCH(0, 0, "R", 1) WAKE(10, 0, 9) LINE(40, "lost", ",'count':7")
		      LINE(40, "switch", ",'prev_tid':1,'next_tid':0") END(60));

	ASSERT_ROWS(store, "SELECT ts, dur, cause, lost_events FROM gap", "10|30|lost_events|7");
	ASSERT_ROWS(store, "SELECT count(*) FROM warning WHERE text LIKE '7 events were lost%'",
		    "1");
}

static void a_stretch_cut_by_an_edge_is_no_latency(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(10, 0, "R+", 2) SWITCH(13, 0, "R+", 1) END(100));

	ASSERT_ROWS(store, STATES_OF(2), "10|3|Running 13|87|R+");
	ASSERT_ROWS(store, "SELECT delay_count, delay_max_ns, runnable_ns FROM scope_summary",
		    "1|3|90");
}

static void threads_that_never_switch_are_counted_and_idle_is_not(void)
{
	STORY("{'type':'fact','key':'await_start','value':'1'}\n" LINE(
		0, "task", ",'tid':1,'state':'R','last_cpu':0") LINE(0, "task", ",'tid':2")
		      LINE(1, "other", ",'tid':1") LINE(1, "other", ",'cpu':1,'tid':0")
			      LINE(10, "start", "") WAKE(20, 1, 0) END(50));

	ASSERT_ROWS(
		store,
		"SELECT tid, running_ns, sleeping_ns FROM thread_summary JOIN thread USING (utid)",
		"1|40|0 2|0|40");
}

static void equal_times_keep_their_order(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(10, 0, "S", 2) SWITCH(10, 0, "S", 3) END(20));

	ASSERT_ROWS(store, "SELECT tid, ts, dur FROM sched JOIN thread USING (utid) ORDER BY id",
		    "1|0|10 2|10|0 3|10|10");
}

static void a_reused_tid_is_another_thread(void)
{
	STORY(SWITCH(0, 0, "R", 1) LINE(1, "fork", ",'child_tid':2,'name':'old'")
		      SWITCH(2, 0, "R+", 2) LINE(5, "exit", "") SWITCH(7, 0, "Z", 1)
			      LINE(8, "fork", ",'child_tid':2,'name':'new'") SWITCH(9, 0, "S", 2)
				      END(20));

	ASSERT_ROWS(store,
		    "SELECT t.name, start_ts, end_ts, running_ns FROM thread t JOIN thread_summary "
		    "USING (utid) WHERE tid = 2",
		    "old|1|7|5 new|8|-|11");
}

static void exec_from_a_second_thread_keeps_the_process(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1,'name':'before'") SWITCH(0, 0, "R", 1) LINE(
		1, "fork", ",'child_tid':2,'thread':true") LINE(2, "exit", "") SWITCH(3, 0, "Z", 2)
		      LINE(5, "exec", ",'tid':1,'target_tid':1,'old_tid':2,'path':'/bin/after'")
			      LINE(9, "switch", ",'prev_tid':1,'next_tid':0") END(20));

	ASSERT_ROWS(store, "SELECT pid, name, exe, end_ts FROM process", "1|after|/bin/after|-");
	ASSERT_ROWS(store, "SELECT count(*) FROM gap", "0");
}

static void an_orphan_stays_under_its_parent_and_in_scope(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1") LINE(0, "task", ",'tid':9,'pid':9")
		      LINE(0, "scope", ",'pid':1") SWITCH(1, 0, "R", 1)
			      LINE(2, "fork", ",'child_tid':2") SWITCH(3, 0, "S", 2)
				      LINE(4, "fork", ",'child_tid':3") LINE(5, "exit", "")
					      SWITCH(6, 0, "Z", 3) END(20));

	ASSERT_ROWS(store,
		    "SELECT p.pid, q.pid, p.in_scope FROM process p LEFT JOIN process q ON q.upid "
		    "= p.parent_upid ORDER BY 1",
		    "1|-|1 2|1|1 3|2|1 9|-|0");
}

static void a_silent_cpu_is_not_idle(void)
{
	STORY("{'type':'fact','key':'online_cpus','value':'2,5'}\n" SWITCH(0, 5, "R", 1)
		      SWITCH(10, 5, "S", 0) END(30));

	ASSERT_ROWS(store, "SELECT cpu, scope_ns, idle_ns, unknown_ns FROM cpu_summary",
		    "2|0|0|30 5|10|20|0");
}

static void placement_comes_from_migrations(void)
{
	STORY(SWITCH(0, 0, "R", 1) SWITCH(0, 1, "R", 2) SWITCH(5, 0, "S", 3)
		      LINE(10, "waking", ",'target_tid':1,'target_cpu':0")
			      LINE(10, "migrate", ",'target_tid':1,'from_cpu':0,'to_cpu':1")
				      SWITCH(30, 1, "S", 1) END(40));

	ASSERT_ROWS(
		store,
		"SELECT tid, held_ns FROM delay_cause JOIN thread ON thread.utid = culprit_utid",
		"2|20");
	ASSERT_ROWS(store, "SELECT sum(migrations) FROM thread_summary", "1");
}

static void names_are_whole_and_valid(void)
{
	STORY(LINE(0, "switch", ",'next_tid':1,'next_name':'a [b]: c\\u001b'")
		      LINE(5, "switch", ",'next_tid':2,'next_name_hex':'6361c3'") END(9));

	ASSERT_ROWS(store, "SELECT hex(name) FROM thread", "61205B625D3A20631B 6361EFBFBD");
}

static void a_fatal_signal_is_the_one_that_was_sent(void)
{
	STORY(SWITCH(0, 0, "R", 1) LINE(1, "fork", ",'child_tid':2")
		      LINE(2, "signal_sent", ",'signal':15,'target_tid':2") SWITCH(3, 0, "S", 2)
			      LINE(4, "signal_taken", ",'signal':9") LINE(5, "exit", "")
				      SWITCH(6, 0, "Z", 0) END(9));

	ASSERT_ROWS(store, "SELECT exit_code, exit_signal FROM process WHERE pid = 2", "-|15");
}

SUITE("model", TEST(preemption_is_time_in_the_queue),
      TEST(an_early_wake_makes_the_switch_out_a_queueing),
      TEST(an_early_wake_before_another_changes_nothing),
      TEST(two_wake_events_are_one_wakeup_and_none_is_unknown),
      TEST(an_interrupted_task_is_not_the_waker),
      TEST(a_completion_in_a_hard_interrupt_is_the_disk),
      TEST(a_journal_thread_stands_for_the_disk_and_a_vfork_child_does_not),
      TEST(a_loopback_packet_leads_the_path_to_its_sender), TEST(a_missing_switch_is_a_gap),
      TEST(lost_events_are_a_gap_and_a_warning), TEST(a_stretch_cut_by_an_edge_is_no_latency),
      TEST(threads_that_never_switch_are_counted_and_idle_is_not),
      TEST(equal_times_keep_their_order), TEST(a_reused_tid_is_another_thread),
      TEST(exec_from_a_second_thread_keeps_the_process),
      TEST(an_orphan_stays_under_its_parent_and_in_scope), TEST(a_silent_cpu_is_not_idle),
      TEST(placement_comes_from_migrations), TEST(names_are_whole_and_valid),
      TEST(a_fatal_signal_is_the_one_that_was_sent));
