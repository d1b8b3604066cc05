/*
 * Pairs the entries and exits of interrupts, and of reclaim. An interrupt's time is its own: that
 * of the interrupts within it is taken out. An entry whose exit is missing counts for nothing.
 */
#include "analyzer/timeline/thefts.h"
#include "analyzer/load/load_part.h"

/* More than a large machine has interrupts. It bounds what a damaged trace can cost. */
#define MAX_THIEVES 65536
/* More than have names, so the last stands for all the rest. */
#define KNOWN_SOFTIRQS 16
#define MAX_NAME_BYTES 255

/* Each can interrupt those before it. */
enum level {
	LEVEL_SOFT,
	LEVEL_VECTOR,
	LEVEL_HARD,
	LEVEL_TIMER,
	LEVELS
};

struct entry {
	uint32_t thief; /* plus 1; 0 if nothing is in progress */
	uint32_t utid;
	int32_t number;
	int64_t ts, nested_ns;
};

struct cpu_entries {
	struct entry levels[LEVELS];
};

struct theft_tracker {
	struct theft_writer writer;
	thief_list thieves;
	struct idmap by_name; /* an index into the thieves, plus 1 */
	uint32_t timer_thief;
	uint32_t softirq_thieves[2]
				[KNOWN_SOFTIRQS]; /* by whether it is for loopback, and by vector */
	ARRAY(struct cpu_entries) cpus;
	ARRAY(struct entry) reclaims; /* by the model's utid */
	int64_t lost_ts;	      /* of the last loss of events, on any CPU */
};

static void begin(void *state, struct load *load)
{
	((struct theft_tracker *)state)->writer =
		theft_writer_begin(load_store(load), load_recording_id(load), THEFTS_OF_TIME);
}

/* Yields the index plus 1, or 0 if there are too many. */
static uint32_t thief_named(struct theft_tracker *tracker, enum thief_kind kind, struct slice name)
{
	uint64_t hash = 0xcbf29ce484222325ULL + kind; /* FNV-1a */

	name = name.size ? slice_until_nul(
				   (struct slice){ name.data, MIN(name.size, MAX_NAME_BYTES) })
			 : slice_of("unnamed");
	for (size_t at = 0; at < name.size; at++)
		hash = (hash ^ (uint8_t)name.data[at]) * 0x100000001b3ULL;

	uint32_t number = idmap_get(&tracker->by_name, hash);

	if (!number && tracker->thieves.count < MAX_THIEVES) {
		*ARRAY_PUSH(tracker->thieves) =
			(struct thief){ kind, mem_copy(name.data, name.size) };
		idmap_put(&tracker->by_name, hash, number = tracker->thieves.count);
	}
	return number;
}

static uint32_t softirq_thief(struct theft_tracker *tracker, bool is_loopback, int32_t vector)
{
	uint32_t *known =
		&tracker->softirq_thieves[is_loopback][MIN((uint32_t)vector, KNOWN_SOFTIRQS - 1)];

	if (!*known)
		*known = thief_named(tracker, is_loopback ? THIEF_LOOPBACK : THIEF_SOFTIRQ,
				     model_softirq_name(vector));
	return *known;
}

static void enter(struct cpu_entries *cpu, enum level level, struct entry entry)
{
	cpu->levels[level] = entry;
	while (++level < LEVELS)
		cpu->levels[level].thief = 0;
}

static void leave(struct theft_tracker *tracker, const struct load *load, const struct event *event,
		  enum level level, int32_t number)
{
	const struct model *model = load_model(load);
	const struct cpu *cpu = &model->cpus.items[event->cpu];
	struct entry *levels = tracker->cpus.items[event->cpu].levels, entry = levels[level];
	int64_t dur = model->now - entry.ts;

	levels[level].thief = 0;
	/* If the thread has left the CPU meanwhile, the exit is another interrupt's. */
	if (!entry.thief || entry.number != number || entry.utid != cpu->utid ||
	    cpu->state != STATE_CPU_KNOWN ||
	    (entry.utid && model->threads.items[entry.utid].since.ts > entry.ts))
		return;
	while (level && !levels[level].thief)
		level--;
	levels[level].nested_ns += dur;
	if (dur > entry.nested_ns)
		theft_writer_add(&tracker->writer,
				 &(struct theft){ model->now, dur - entry.nested_ns,
						  load_stored_utid(load, entry.utid), event->cpu,
						  .thief = entry.thief - 1 });
}

static void take_reclaim(struct theft_tracker *tracker, const struct load *load,
			 const struct event *event, struct entry now)
{
	static const char *const names[] = { [RECLAIM_DIRECT] = "direct",
					     [RECLAIM_CGROUP] = "cgroup",
					     [RECLAIM_COMPACTION] = "compaction" };
	enum reclaim_kind kind = event->reclaim.kind;

	if (!now.utid)
		return;
	while (tracker->reclaims.count <= now.utid)
		(void)ARRAY_PUSH(tracker->reclaims);

	struct entry *open = &tracker->reclaims.items[now.utid];

	now.thief =
		thief_named(tracker, kind == RECLAIM_COMPACTION ? THIEF_COMPACTION : THIEF_RECLAIM,
			    slice_of(names[kind]));
	if (event->type == EVENT_RECLAIM_BEGIN) {
		*open = now;
		return;
	}
	if (open->thief && open->thief == now.thief && open->ts >= tracker->lost_ts)
		theft_writer_add(&tracker->writer,
				 &(struct theft){ now.ts, now.ts - open->ts,
						  load_stored_utid(load, now.utid), event->cpu,
						  .thief = now.thief - 1 });
	open->thief = 0;
}

/* Without the events of vectors, a timer's handler is all that shows of the timer's interrupt. */
static void enter_timer(struct theft_tracker *tracker, struct cpu_entries *cpu,
			const struct event *event, struct entry now)
{
	if (event->context != CONTEXT_HARDIRQ || cpu->levels[LEVEL_VECTOR].thief ||
	    cpu->levels[LEVEL_HARD].thief)
		return;
	if (!tracker->timer_thief)
		tracker->timer_thief = thief_named(tracker, THIEF_VECTOR, slice_of("hrtimer"));
	now.thief = tracker->timer_thief;
	enter(cpu, LEVEL_TIMER, now);
}

static void take(void *state, struct load *load, const struct event *event)
{
	struct theft_tracker *tracker = state;
	const struct model *model = load_model(load);

	if (!load_is_recording(load) || (size_t)event->cpu >= model->cpus.count)
		return;
	while (tracker->cpus.count < model->cpus.count)
		(void)ARRAY_PUSH(tracker->cpus);

	const struct cpu *known = &model->cpus.items[event->cpu];
	struct cpu_entries *cpu = &tracker->cpus.items[event->cpu];
	struct entry now = { .utid = known->utid, .ts = model->now };

	switch (event->type) {
	case EVENT_SOFTIRQ_ENTER:
		now.number = event->irq.number;
		now.thief = softirq_thief(tracker, now.utid && known->net_sender == now.utid,
					  now.number);
		enter(cpu, LEVEL_SOFT, now);
		break;
	case EVENT_VECTOR_ENTER:
		now.thief = thief_named(tracker, THIEF_VECTOR, event->irq.name);
		enter(cpu, LEVEL_VECTOR, now);
		break;
	case EVENT_IRQ_ENTER:
		now.number = event->irq.number;
		now.thief = thief_named(tracker, THIEF_HARDIRQ, event->irq.name);
		enter(cpu, LEVEL_HARD, now);
		break;
	case EVENT_TIMER_ENTER:
		enter_timer(tracker, cpu, event, now);
		break;
	case EVENT_SOFTIRQ_EXIT:
		leave(tracker, load, event, LEVEL_SOFT, event->irq.number);
		break;
	case EVENT_VECTOR_EXIT:
		leave(tracker, load, event, LEVEL_VECTOR, 0);
		break;
	case EVENT_IRQ_EXIT:
		leave(tracker, load, event, LEVEL_HARD, event->irq.number);
		break;
	case EVENT_TIMER_EXIT:
		leave(tracker, load, event, LEVEL_TIMER, 0);
		break;
	case EVENT_LOST:
		*cpu = (struct cpu_entries){ 0 };
		tracker->lost_ts = model->now + 1;
		break;
	default:
		take_reclaim(tracker, load, event, now);
	}
}

static int finish(void *state, struct load *load, struct error *err)
{
	struct theft_tracker *tracker = state;
	AUTO(rows)
	struct rows *rows = rows_new(load_store(load), "_thief", "recording_id, id, kind, name");

	ARRAY_EACH(thief, tracker->thieves) {
		rows_integer(rows, load_recording_id(load));
		rows_integer(rows, thief - tracker->thieves.items);
		rows_integer(rows, thief->kind);
		rows_text(rows, thief->name);
	}

	int rc = rows_finish(rows, err);

	return rc < 0 ? rc : theft_writer_finish(&tracker->writer, err);
}

static void cleanup(void *state)
{
	struct theft_tracker *tracker = state;

	theft_writer_cleanup(&tracker->writer);
	thief_list_cleanup(&tracker->thieves);
	idmap_cleanup(&tracker->by_name);
	free(tracker->cpus.items);
	free(tracker->reclaims.items);
}

const struct load_part thefts_load_part = {
	.events = EVENT_BIT(EVENT_SOFTIRQ_ENTER) | EVENT_BIT(EVENT_SOFTIRQ_EXIT) |
		  EVENT_BIT(EVENT_VECTOR_ENTER) | EVENT_BIT(EVENT_VECTOR_EXIT) |
		  EVENT_BIT(EVENT_IRQ_ENTER) | EVENT_BIT(EVENT_IRQ_EXIT) |
		  EVENT_BIT(EVENT_TIMER_ENTER) | EVENT_BIT(EVENT_TIMER_EXIT) |
		  EVENT_BIT(EVENT_RECLAIM_BEGIN) | EVENT_BIT(EVENT_RECLAIM_END) |
		  EVENT_BIT(EVENT_LOST),
	.size = sizeof(struct theft_tracker),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
