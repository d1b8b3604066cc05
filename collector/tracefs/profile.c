#include "collector/tracefs/profile.h"

static const char *const words[] = { "procs", "io",	"block", "scheduler", "stacks",
				     "code",  "timers", "irq",	 "memory" };

/* The interrupts that x86 has beside those of devices; other machines have `ipi`. */
#define VECTOR(system, name)                          \
	{ system, name "_entry", PROFILE_IRQ, "" },   \
	{                                             \
		system, name "_exit", PROFILE_IRQ, "" \
	}
#define MEMORY_STALL(system, name, what)                  \
	{ system, name "_begin", PROFILE_MEMORY, what },  \
	{                                                 \
		system, name "_end", PROFILE_MEMORY, what \
	}

const struct profile_event profile_events[] = {
	{ "sched", "sched_switch", PROFILE_PROCS, NULL },
	{ "sched", "sched_waking", PROFILE_PROCS, NULL },
	{ "sched", "sched_migrate_task", PROFILE_PROCS, "migrations" },
	{ "task", "task_newtask", PROFILE_PROCS, NULL },
	{ "task", "task_rename", PROFILE_PROCS, "changes of name" },
	{ "sched", "sched_process_exec", PROFILE_PROCS, "execs" },
	{ "sched", "sched_process_exit", PROFILE_PROCS, "exits" },
	{ "irq", "irq_handler_entry", PROFILE_IO | PROFILE_IRQ, "wake-ups by devices" },
	{ "irq", "irq_handler_exit", PROFILE_IO | PROFILE_IRQ, "wake-ups by devices" },
	{ "irq", "softirq_raise", PROFILE_IO | PROFILE_IRQ, "the senders of loopback packets" },
	{ "irq", "softirq_entry", PROFILE_IO | PROFILE_IRQ, "network waits" },
	{ "irq", "softirq_exit", PROFILE_IO | PROFILE_IRQ, "network waits" },
	{ "timer", "hrtimer_expire_entry", PROFILE_IO | PROFILE_TIMERS | PROFILE_IRQ,
	  "timer waits" },
	{ "timer", "hrtimer_expire_exit", PROFILE_IO | PROFILE_TIMERS | PROFILE_IRQ,
	  "timer waits" },
	{ "timer", "timer_expire_entry", PROFILE_IO, "coarse timer waits" },
	{ "timer", "timer_expire_exit", PROFILE_IO, "coarse timer waits" },
	{ "block", "block_rq_complete", PROFILE_IO | PROFILE_BLOCK, "disk waits" },
	{ "block", "block_rq_issue", PROFILE_BLOCK, "block requests" },
	{ "power", "cpu_idle", PROFILE_SCHEDULER, "idle states" },
	{ "timer", "hrtimer_start", PROFILE_TIMERS | PROFILE_IRQ, "late timers" },
	VECTOR("irq_vectors", "local_timer"),
	VECTOR("irq_vectors", "reschedule"),
	VECTOR("irq_vectors", "call_function"),
	VECTOR("irq_vectors", "call_function_single"),
	VECTOR("irq_vectors", "thermal_apic"),
	VECTOR("irq_vectors", "x86_platform_ipi"),
	VECTOR("irq_vectors", "irq_work"),
	VECTOR("ipi", "ipi"),
	MEMORY_STALL("vmscan", "mm_vmscan_direct_reclaim", "the times of reclaim"),
	MEMORY_STALL("vmscan", "mm_vmscan_memcg_reclaim", "the times of reclaim in cgroups"),
	MEMORY_STALL("compaction", "mm_compaction", "the times of compaction"),
	{ "oom", "mark_victim", PROFILE_MEMORY, "OOM kills" },
	{ "syscalls", "sys_enter_exit_group", PROFILE_STATUS, "exit codes" },
	{ "signal", "signal_generate", PROFILE_STATUS, "fatal signals" },
	{ "signal", "signal_deliver", PROFILE_STATUS, "fatal signals" },
	{ 0 },
};

int profile_parse(const char *list, unsigned *profile, struct error *err)
{
	unsigned added = 0, removed = 0, base = *profile;

	for (const char *at = list;; at++) {
		char sign = *at == '+' || *at == '-' ? *at++ : '\0';
		struct slice word = { at, strcspn(at, ",") };
		size_t index = 0;

		while (index < LENGTH_OF(words) && !slice_equals(word, words[index]))
			index++;
		if (index == LENGTH_OF(words)) {
			error_describe(err, true, "--profile has no word \"%.*s\"", (int)word.size,
				       word.data);
			return error_remedy(err, -EINVAL,
					    "Choose from procs, io, block, scheduler, stacks, "
					    "code, timers, irq and memory.");
		}
		*(sign == '-' ? &removed : &added) |= 1U << index;
		base = sign ? base : 0;
		at += word.size;
		if (!*at)
			break;
	}
	if (removed & PROFILE_PROCS)
		return error_misuse(err, "--profile cannot leave out procs, which all else needs");
	*profile = PROFILE_PROCS | ((base | added) & ~removed);
	return 0;
}

void profile_format(unsigned profile, struct buffer *out)
{
	for (size_t i = 0; i < LENGTH_OF(words); i++)
		if (profile >> i & 1)
			buffer_printf(out, "%s%s", i ? "," : "", words[i]);
}
