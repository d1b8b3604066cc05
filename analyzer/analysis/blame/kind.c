#include "analyzer/analysis/blame/kind.h"

static const struct {
	const char *name, *cure;
} kinds[KIND_COUNT] = {
	[KIND_SERIAL] = { "serial", "that work is split over the idle CPUs" },
	[KIND_STRAGGLER] = { "straggler", "the same work is shared evenly" },
	[KIND_PIPELINE] = { "pipeline_bottleneck",
			    "that stage uses the idle CPUs too, without any sleeps that it had" },
	[KIND_LOCK] = { "lock_contention", "those threads never wait for each other" },
	[KIND_JOB_LIMIT] = { "job_limit", "there is a job slot for each CPU" },
	[KIND_FORK_STORM] = { "fork_storm", "those processes are spread over the idle CPUs" },
	[KIND_IO] = { "io_bound", "those waits for the disk take no time" },
	[KIND_SLEEP] = { "sleep_polling", "those sleeps take no time" },
	[KIND_EXTERNAL] = { "external_wait", "those replies come at once" },
	[KIND_DEVICE] = { "device_wait", "those waits for the device take no time" },
	[KIND_STARVED] = { "starved", "no other work takes the CPUs" },
	[KIND_THROTTLED] = { "throttled", "there is no quota" },
	[KIND_PINNED] = { "pinned", "every thread may use any CPU" },
	[KIND_SPINNING] = { "spinning", "those threads sleep while they wait" },
	[KIND_OVERSUBSCRIBED] = { "oversubscribed", "the critical path's threads go first" },
	[KIND_SATURATED] = { "saturated", "" },
	[KIND_STALL] = { "stall", "" },
	[KIND_PAUSE] = { "pause", "those pauses take no time" },
	[KIND_INTERRUPTED] = { "interrupted", "those interrupts go to other CPUs" },
	[KIND_STEAL] = { "steal", "the hypervisor takes nothing" },
	[KIND_MEMORY] = { "memory_bound", "there is enough memory" },
	[KIND_BUSY] = { "busy", "" },
	[KIND_IDLE] = { "idle", "" },
	[KIND_UNKNOWN] = { "unknown", "" },
};

const char *kind_name(enum kind kind)
{
	return kinds[kind].name;
}

const char *kind_cure(enum kind kind)
{
	return kinds[kind].cure;
}
