#include "analyzer/ingest/thief_events.h"

#include "common/base/compiler.h"

/* clang-format off */
#define VECTOR(name) { name "_entry", EVENT_VECTOR_ENTER, .vector = (name) }, \
		     { name "_exit", EVENT_VECTOR_EXIT, .vector = "" }
#define RECLAIM(name, kind) { name "_begin", EVENT_RECLAIM_BEGIN, .reclaim = (kind) }, \
			    { name "_end", EVENT_RECLAIM_END, .reclaim = (kind) }
/* clang-format on */

static const struct thief_event thief_events[] = {
	VECTOR("local_timer"),
	VECTOR("reschedule"),
	VECTOR("call_function"),
	VECTOR("call_function_single"),
	VECTOR("thermal_apic"),
	VECTOR("x86_platform_ipi"),
	VECTOR("irq_work"),
	VECTOR("ipi"),
	RECLAIM("mm_vmscan_direct_reclaim", RECLAIM_DIRECT),
	RECLAIM("mm_vmscan_memcg_reclaim", RECLAIM_CGROUP),
	RECLAIM("mm_compaction", RECLAIM_COMPACTION),
};

const struct thief_event *thief_event_find(struct slice kernel_name)
{
	for (size_t i = 0; i < LENGTH_OF(thief_events); i++)
		if (slice_equals(kernel_name, thief_events[i].kernel_name))
			return &thief_events[i];
	return NULL;
}

void thief_event_fill(const struct thief_event *known, struct event *event)
{
	event->type = known->type;
	if (known->vector) {
		event->irq.number = 0;
		event->irq.name = slice_of(known->vector);
	} else {
		event->reclaim.kind = known->reclaim;
	}
}
