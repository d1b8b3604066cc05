/* The bodies follow the events' print formats in the kernel, and trace-cmd's short and raw forms.
 */
#include "analyzer/ingest/text/body.h"
#include "tests/unit/analyzer/ingest/events.h"

/* The event is written by thread 7. `expected` is NULL for a body that must be refused. */
static void expect(const char *name, const char *body, const char *expected)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	struct reorder_slot *slot = reorder_buffer_prepare(&reorder);
	const struct body_kind *kind = body_kind_of(slice_of(name));

	slot->event.type = kind->type;
	slot->event.tid = 7;
	ASSERT_TEXT(kind->parse(slice_of(body), slot) ? body : "refused",
		    expected ? body : "refused");
	if (expected)
		ASSERT_EVENT(&slot->event, expected);
}

static void switches_and_wakeups(void)
{
	const char *to_rt = "switch prev_tid:7 prev_name:a b prev_priority:120 prev_state:unknown "
			    "next_tid:9 next_name:rt:1 next_priority:-1";
	const char *waking = "waking target_tid:9 target_cpu:3 name:a:b";

	expect("sched_switch",
	       "prev_comm=a b prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=rt:1 next_pid=9 "
	       "next_prio=-1",
	       to_rt);
	expect("sched_switch",
	       "prev_comm=a b prev_pid=7 prev_prio=120 prev_state=1 next_comm=rt:1 next_pid=9 "
	       "next_prio=4294967295",
	       to_rt);
	expect("sched_switch", "a b:7 [120] S ==> rt:1:9 [-1]", to_rt);
	expect("sched_switch", "a:7 [120] Q ==> b:9 [120]", NULL);
	expect("sched_switch", "a:-7 [120] S ==> b:9 [120]", NULL);
	expect("sched_waking", "comm=a:b pid=9 prio=120 target_cpu=003", waking);
	expect("sched_waking", "comm=a:b pid=9 prio=120 success=1 target_cpu=003", waking);
	expect("sched_waking", "a:b:9 [120] success=1 CPU:003", waking);
	expect("sched_migrate_task", "comm=a pid=9 prio=120 load=5 orig_cpu=1 dest_cpu=2",
	       "migrate target_tid:9 from_cpu:1 to_cpu:2");
}

static void births_and_deaths(void)
{
	expect("sched_process_fork", "comm=sh pid=7 child_comm=sh child_pid=9",
	       "fork parent_tid:7 child_tid:9 thread:null name:sh");
	expect("task_newtask", "pid=9 comm=sh clone_flags=3d0f00 oom_score_adj=0",
	       "fork parent_tid:7 child_tid:9 thread:true name:sh");
	expect("task_newtask", "pid=9 comm=sh clone_flags=1200000 oom_score_adj=0",
	       "fork parent_tid:7 child_tid:9 thread:false name:sh");
	expect("sched_process_exec", "filename=/a b pid=7 old_pid=8",
	       "exec target_tid:7 old_tid:8 path:/a b");
	expect("task_rename", "pid=9 oldcomm=sh newcomm=cc oom_score_adj=0",
	       "rename target_tid:9 name:cc");
	expect("task_rename", "oldcomm=sh newcomm=cc oom_score_adj=0",
	       "rename target_tid:7 name:cc");
	expect("sched_process_exit", "comm=cc pid=9 prio=120 group_dead=true",
	       "exit target_tid:9 name:cc");
	expect("sys_enter_exit_group", "(error_code: 1f)", "exit_call code:31 whole_process:true");
	expect("sys_enter_exit", "__syscall_nr=60 error_code=31",
	       "exit_call code:31 whole_process:false");
}

static void signals_and_interrupts(void)
{
	expect("signal_generate", "sig=9 errno=0 code=0 comm=cc pid=9 grp=1 res=0",
	       "signal_sent signal:9 target_tid:9 effective:true");
	expect("signal_generate", "sig=17 errno=0 code=1 comm=sh pid=9 group=1 result=1",
	       "signal_sent signal:17 target_tid:9 effective:false");
	expect("signal_deliver", "sig=2 errno=0 code=0 sa_handler=55d0 sa_flags=0",
	       "signal_taken signal:2 target_tid:7 effective:false");
	expect("irq_handler_entry", "irq=24 name=nvme0 q1", "irq_enter irq:24 name:nvme0 q1");
	expect("irq_handler_exit", "irq=24 ret=handled", "irq_exit irq:24");
	expect("softirq_entry", "vec=3 [action=NET_RX]", "softirq_enter vector:3");
	expect("cpu_idle", "state=4294967295 cpu_id=2", "cpu_idle target_cpu:2 state:-1");
}

static void block_requests(void)
{
	const char *failed =
		"block_complete major:8 minor:16 sector:2048 sectors:8 error:-5 operation:WS";

	expect("block_rq_issue", "8,16 WS 4096 () 2048 + 8 [12]",
	       "block_issue major:8 minor:16 sector:2048 sectors:8 error:0 operation:WS");
	expect("block_rq_complete", "8,16 WS () 2048 + 8 [-5]", failed);
	expect("block_rq_complete", "dev=8388624 sector=2048 nr_sector=8 error=-5 rwbs=WS", failed);
	expect("block_rq_complete", "dev=8,16 sector=2048 nr_sector=8 errors=-5 rwbs=WS", failed);
}

static void other_text_is_refused(void)
{
	const char *const names[] = { "sched_switch",	    "sched_waking",
				      "sched_migrate_task", "sched_process_fork",
				      "task_newtask",	    "sched_process_exec",
				      "task_rename",	    "sched_process_exit",
				      "sys_enter_exit",	    "signal_generate",
				      "signal_deliver",	    "irq_handler_exit",
				      "block_rq_issue",	    "cpu_idle" };

	for (size_t i = 0; i < LENGTH_OF(names); i++)
		expect(names[i], "comm=cut pid=", NULL);
}

static void a_print_loses_the_name_of_its_writer(void)
{
	expect("print", "tracing_mark_write: a: b", "mark target_tid:0 text:a: b");
	expect("print", "ip=tracing_mark_write buf=a: b", "mark target_tid:0 text:a: b");
	expect("print", "tracing_mark_write:", "mark target_tid:0");
}

static void expect_frame(const char *line, const char *expected)
{
	struct slice function = { 0 };

	ASSERT_INT(body_parse_frame(slice_of(line), &function), expected != NULL);
	ASSERT_SLICE(function, expected ? expected : "");
}

static void only_named_kernel_frames_have_a_function(void)
{
	expect_frame(" => schedule+0x5d/0xe0", "schedule");
	expect_frame("=> io_schedule (ffffffff81a00000)", "io_schedule");
	expect_frame("\tffffffff81a00010 schedule+0x10 ([kernel.kallsyms])", "schedule");
	expect_frame("\t    7f3a10 read+0x10 (/lib/libc.so.6)", "");
	expect_frame(" => ffffffffc0001000", "");
	expect_frame(" => <00007f3a10>", "");
	expect_frame("face of text", NULL);
}

SUITE("text_body", TEST(switches_and_wakeups), TEST(births_and_deaths),
      TEST(signals_and_interrupts), TEST(block_requests), TEST(other_text_is_refused),
      TEST(a_print_loses_the_name_of_its_writer), TEST(only_named_kernel_frames_have_a_function));
