/* What caused a wake-up: the task on the CPU, or whatever had interrupted it. */
#include "analyzer/model/internal.h"
#include "common/base/units.h"

/* A completion's wake-ups follow it at once; not every interrupt has events to say where it ends.
 */
#define BLOCK_WAKE_WINDOW_NS NS_PER_MS
/* Most interrupts are over within this time. */
#define BRIEF_INTERRUPT_NS (50 * NS_PER_US)

enum softirq {
	SOFTIRQ_TIMER = 1,
	SOFTIRQ_NET_TX,
	SOFTIRQ_NET_RX,
	SOFTIRQ_BLOCK,
	SOFTIRQ_IRQ_POLL,
	SOFTIRQ_HRTIMER = 8,
};

static enum wake_source source_of_softirq(int32_t vector)
{
	if (vector == SOFTIRQ_TIMER || vector == SOFTIRQ_HRTIMER)
		return WAKE_TIMER;
	if (vector == SOFTIRQ_NET_TX || vector == SOFTIRQ_NET_RX)
		return WAKE_NETWORK;
	return vector == SOFTIRQ_BLOCK || vector == SOFTIRQ_IRQ_POLL ? WAKE_DISK : WAKE_IRQ;
}

static bool has_any(struct slice name, const char *const *parts)
{
	for (; *parts; parts++)
		if (name.size && memmem(name.data, name.size, *parts, strlen(*parts)))
			return true;
	return false;
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	for (; name && *prefixes; prefixes++)
		if (*name == **prefixes && slice_starts_with(slice_of(name), *prefixes))
			return true;
	return false;
}

static enum wake_source source_of_irq(struct slice name)
{
	static const char *const disks[] = { "nvme", "ahci", "ata_", "-req",  "megasas",
					     "mpt3", "mmc",  "ufs",  "blkif", NULL };
	static const char *const networks[] = { "eth",	"enp", "TxRx",	  "Tx-Rx",    "mlx",
						"wlan", "iwl", "-input.", "-output.", NULL };
	static const char *const timers[] = { "timer", "mct_tick", NULL };

	if (has_any(name, disks))
		return WAKE_DISK;
	if (has_any(name, networks))
		return WAKE_NETWORK;
	return has_any(name, timers) ? WAKE_TIMER : WAKE_IRQ;
}

/* Text without flags still shows an interrupt by its entry and exit. */
static enum event_context event_context_of(const struct cpu *cpu, const struct event *event)
{
	if (event->context != CONTEXT_UNKNOWN)
		return event->context;
	if (cpu->work[CONTEXT_HARDIRQ].source)
		return CONTEXT_HARDIRQ;
	return cpu->work[CONTEXT_SOFTIRQ].source ? CONTEXT_SOFTIRQ : CONTEXT_UNKNOWN;
}

struct slice model_softirq_name(int32_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return slice_of((uint32_t)vector < LENGTH_OF(names) ? names[vector] : "");
}

/* Timers and the network are named by their source alone. */
static struct cpu_work interrupt_of(struct model *model, enum wake_source source, struct slice name)
{
	struct cpu_work work = { .source = source };

	if (source == WAKE_IRQ || source == WAKE_DISK)
		work.context = contexts_intern_interrupt(&model->contexts, name);
	return work;
}

/* From the kernel's letters for it, such as "RA" or "FWS". F alone is a flush. */
static enum disk_request request_of(struct slice operation)
{
	if (has_any(operation, (const char *const[]){ "W", "F", NULL }))
		return DISK_WRITE;
	return has_any(operation, (const char *const[]){ "R", NULL }) ? DISK_READ : DISK_UNKNOWN;
}

static void note_entry(const struct model *model, struct cpu *cpu, const struct event *event)
{
	cpu->entered_ts = event->ts;
	/* Each exit follows its entry in enum event_type. */
	cpu->may_not_exit |= !model_has_seen(model, event->type + 1);
}

FLATTEN void causes_track_softirq(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus.items[event->cpu];
	bool receives = event->irq.number == SOFTIRQ_NET_RX;

	if (event->type == EVENT_SOFTIRQ_EXIT) {
		cpu->work[CONTEXT_SOFTIRQ] = (struct cpu_work){ 0 };
		cpu->net_sender = 0;
	} else if (event->type == EVENT_SOFTIRQ_ENTER) {
		enum wake_source source = source_of_softirq(event->irq.number);

		note_entry(model, cpu, event);
		cpu->work[CONTEXT_SOFTIRQ] =
			receives ? (struct cpu_work){ .source = source }
				 : interrupt_of(model, source,
						model_softirq_name(event->irq.number));
		cpu->work[CONTEXT_HARDIRQ] = (struct cpu_work){ 0 };
		if (receives) {
			cpu->net_sender = cpu->net_raiser;
			cpu->net_raiser = 0;
		}
	} else if (receives) {
		enum event_context context = event_context_of(cpu, event);

		/* A packet sent over loopback is received by a softirq that its sender raises. */
		cpu->net_raiser = context == CONTEXT_TASK      ? cpu->utid
				  : context == CONTEXT_SOFTIRQ ? cpu->net_sender
							       : 0;
	}
}

void causes_track(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus.items[event->cpu];
	enum event_context context = event_context_of(cpu, event);
	struct cpu_work *hard = &cpu->work[CONTEXT_HARDIRQ];

	if (event->type == EVENT_IRQ_ENTER || event->type == EVENT_TIMER_ENTER)
		note_entry(model, cpu, event);
	switch (event->type) {
	case EVENT_IRQ_ENTER:
		*hard = interrupt_of(model, source_of_irq(event->irq.name), event->irq.name);
		break;
	case EVENT_IRQ_EXIT:
		*hard = (struct cpu_work){ 0 };
		break;
	case EVENT_SOFTIRQ_RAISE:
	case EVENT_SOFTIRQ_ENTER:
	case EVENT_SOFTIRQ_EXIT:
		causes_track_softirq(model, event);
		break;
	case EVENT_TIMER_ENTER:
	case EVENT_TIMER_EXIT:
		cpu->work[context].in_timer = event->type == EVENT_TIMER_ENTER;
		break;
	case EVENT_BLOCK_COMPLETE:
		cpu->work[context].block_until_ts = event->ts + BLOCK_WAKE_WINDOW_NS;
		cpu->work[context].block_context =
			contexts_intern_request(&model->contexts, cpu->work[context].context,
						request_of(event->block.operation));
		break;
	default:
		break;
	}
}

static bool is_kernel_worker(const struct thread *thread)
{
	static const char *const names[] = { "kworker/", "ksoftirqd/", "irq/", NULL };

	return starts_with_any(thread->name, names);
}

/* A wake-up by a journal's thread, or by a worker that is finishing a request, counts as the
 * disk's. */
static bool is_disk_worker(const struct thread *waker, bool has_completed)
{
	static const char *const journals[] = { "jbd2/",      "xfsaild/", "btrfs-transacti",
						"f2fs_ckpt-", "dmcrypt_", NULL };

	return starts_with_any(waker->name, journals) ||
	       ((waker->was_woken_by_disk || has_completed) && is_kernel_worker(waker));
}

/* Without flags: no interrupt makes a task, and a trace that shows interrupts would show this one.
 */
static bool is_surely_task(const struct model *model, const struct event *event)
{
	const uint64_t all = 1ULL << EVENT_IRQ_ENTER | 1ULL << EVENT_IRQ_EXIT |
			     1ULL << EVENT_SOFTIRQ_ENTER | 1ULL << EVENT_SOFTIRQ_EXIT |
			     1ULL << EVENT_TIMER_ENTER | 1ULL << EVENT_TIMER_EXIT;

	return event->type == EVENT_WAKEUP_NEW ||
	       thread_at(model, model->cpus.items[event->cpu].utid)->has_exited ||
	       (model->types_seen & all) == all;
}

/* Perfetto keeps the flags of wake-ups alone, so a timer or a completion before one has no context.
 */
static const struct cpu_work *work_of(const struct cpu *cpu, enum event_context context, int64_t ts)
{
	const struct cpu_work *own = &cpu->work[context], *unplaced = &cpu->work[CONTEXT_UNKNOWN];

	if (context < CONTEXT_SOFTIRQ || own->source)
		return own;
	return unplaced->in_timer || ts < unplaced->block_until_ts ? unplaced : own;
}

static struct wake_cause find(const struct model *model, const struct event *event,
			      const struct thread *woken)
{
	const struct cpu *cpu = &model->cpus.items[event->cpu];
	enum event_context context = event_context_of(cpu, event);
	const struct cpu_work *work = work_of(cpu, context, event->ts);
	bool has_completed = event->ts < work->block_until_ts;

	if (unlikely(work->in_timer))
		return (struct wake_cause){ .source = WAKE_TIMER };
	if (unlikely(context == CONTEXT_UNKNOWN) && is_surely_task(model, event))
		context = CONTEXT_TASK;
	if (context == CONTEXT_TASK && cpu->utid) {
		if (unlikely(woken->current.state == STATE_BLOCKED ||
			     woken->current.state == STATE_IDLE) &&
		    is_disk_worker(thread_at(model, cpu->utid), has_completed))
			return (struct wake_cause){
				.source = WAKE_DISK,
				.context = has_completed ? work->block_context
							 : thread_at(model, cpu->utid)->disk_context
			};
		return (struct wake_cause){ .other = cpu->utid, .source = WAKE_TASK };
	}
	if (context == CONTEXT_TASK || context == CONTEXT_UNKNOWN)
		return (struct wake_cause){ .other = cpu->utid, .source = WAKE_UNKNOWN };
	if (work->source == WAKE_NETWORK)
		return (struct wake_cause){ .other = context == CONTEXT_SOFTIRQ ? cpu->net_sender
										: 0,
					    .source = WAKE_NETWORK };
	if (has_completed)
		return (struct wake_cause){ .source = WAKE_DISK, .context = work->block_context };
	return (struct wake_cause){ .source = work->source ? work->source : WAKE_IRQ,
				    .context = work->context };
}

/* In a trace with no exits, an interrupt would last for ever, and claim every wake-up. */
static void forget_open_interrupts(struct model *model, struct cpu *cpu)
{
	cpu->may_not_exit = false;
	for (size_t context = 0; context < LENGTH_OF(cpu->work); context++)
		cpu->work[context].in_timer &= model_has_seen(model, EVENT_TIMER_EXIT);
	if (!model_has_seen(model, EVENT_SOFTIRQ_EXIT))
		cpu->work[CONTEXT_SOFTIRQ] = (struct cpu_work){ 0 };
	if (!model_has_seen(model, EVENT_IRQ_EXIT))
		cpu->work[CONTEXT_HARDIRQ].source = cpu->work[CONTEXT_HARDIRQ].context = 0;
}

struct wake_cause causes_find(struct model *model, const struct event *event, struct thread *woken)
{
	struct cpu *cpu = &model->cpus.items[event->cpu];

	if (unlikely(cpu->may_not_exit) && event->ts - cpu->entered_ts > BRIEF_INTERRUPT_NS)
		forget_open_interrupts(model, cpu);

	struct wake_cause cause = find(model, event, woken);

	model->has_guessed_wakers |= cause.source == WAKE_UNKNOWN && cause.other;
	woken->was_woken_by_disk = cause.source == WAKE_DISK;
	woken->disk_context = woken->was_woken_by_disk ? cause.context : 0;
	return cause;
}
