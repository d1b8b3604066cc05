/* Interrupts: the ends of sleeps, timeouts and waits for devices, and requests from the network. */
#include <math.h>

#include "tests/support/random.h"
#include "tests/support/simulator/machine.h"

#define NET_RX 3
#define DEVICE_IRQ 77
/* The work of finding that a wait has to go on. */
#define RECHECK_NS (10 * NS_PER_US)

static bool is_before(struct timer a, struct timer b)
{
	return a.ts != b.ts ? a.ts < b.ts : a.task->account.tid < b.task->account.tid;
}

void interrupts_arm(struct machine *machine, struct task *task, int64_t after_ns)
{
	struct timer timer = { machine->now + after_ns, task };
	size_t at = machine->timers.count;

	task->due_ts = timer.ts;
	(void)ARRAY_PUSH(machine->timers);
	for (; at && is_before(timer, machine->timers.items[(at - 1) / 2]); at = (at - 1) / 2)
		machine->timers.items[at] = machine->timers.items[(at - 1) / 2];
	machine->timers.items[at] = timer;
}

static struct timer pop_timer(struct machine *machine)
{
	struct timer *heap = machine->timers.items;
	size_t count = --machine->timers.count, at = 0;
	struct timer first = heap[0], last = heap[count];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}

/* Wakes `task`, if it is not NULL, from the interrupt that ends a step of that kind. */
static void interrupt(struct machine *machine, int cpu, const struct action *action,
		      struct task *task)
{
	enum event_type enter = EVENT_TIMER_ENTER, leave = EVENT_TIMER_EXIT;
	enum event_context context = action->verb == VERB_NET ? CONTEXT_SOFTIRQ : CONTEXT_HARDIRQ;
	bool is_device = action->verb == VERB_DEVICE;
	int32_t number = is_device ? DEVICE_IRQ : NET_RX;

	if (action->verb == VERB_NET) {
		enter = EVENT_SOFTIRQ_ENTER;
		leave = EVENT_SOFTIRQ_EXIT;
	} else if (action->verb == VERB_DISK || is_device) {
		enter = EVENT_IRQ_ENTER;
		leave = EVENT_IRQ_EXIT;
	}
	if (enter == EVENT_TIMER_ENTER)
		EMIT(machine, cpu, enter, .context = context, .timer = { 0 });
	else
		EMIT(machine, cpu, enter, .context = context,
		     .irq = { number, slice_of(is_device ? action->word : "nvme0q1") });
	if (task)
		scheduler_wake(machine, cpu, task, context);
	EMIT(machine, cpu, leave, .context = context, .irq.number = number);
}

void interrupts_send_packet(struct machine *machine, const struct task *sender, struct task *reader)
{
	EMIT(machine, sender->cpu, EVENT_SOFTIRQ_RAISE, .irq.number = NET_RX);
	interrupt(machine, sender->cpu, &(struct action){ .verb = VERB_NET }, reader);
}

static void fire(struct machine *machine, struct task *task)
{
	const struct action *action = task_action(task);
	enum verb verb = action->verb;

	task->account.io_ns += verb == VERB_DISK ? machine->now - task->since_ts : 0;
	interrupt(machine, task->cpu, action, task);
	if (verb == VERB_SLEEP || verb == VERB_DISK || verb == VERB_NET || verb == VERB_DEVICE)
		task->next++;
	else
		scheduler_give_work(machine, task, RECHECK_NS);
}

/* Requests are independent of each other, so the gaps between them are exponential. */
static void plan_arrival(struct arrival *arrival, const struct requests *requests)
{
	double uniform = (double)random_between(&arrival->random, 1, 1 << 30) / (1 << 30);

	arrival->ts += 1 + (int64_t)(-log(uniform) * (double)requests->gap_ns);
	if (requests->to_ns && arrival->ts > START_TS + requests->to_ns)
		arrival->ts = NEVER;
}

/* A request that finds its queue full is dropped. */
static void deliver_request(struct machine *machine, size_t index)
{
	struct object_state *queue = &machine->objects[index];
	struct task *waiter = TAILQ_FIRST(&queue->waiters);

	queue->count += queue->count < machine->script.objects.items[index].capacity;
	interrupt(machine, waiter ? waiter->cpu : 0, &(struct action){ .verb = VERB_NET }, waiter);
}

void interrupts_init(struct machine *machine)
{
	machine->arrivals = mem_new(machine->script.requests.count, sizeof(*machine->arrivals));
	for (size_t i = 0; i < machine->script.requests.count; i++) {
		const struct requests *requests = &machine->script.requests.items[i];

		machine->arrivals[i] =
			(struct arrival){ requests->to_ns ? START_TS + requests->from_ns
							  : machine->now,
					  random_stream(machine->script.seed, "requests", i) };
		plan_arrival(&machine->arrivals[i], requests);
	}
}

int64_t interrupts_next_ts(const struct machine *machine)
{
	int64_t ts = machine->timers.count ? machine->timers.items[0].ts : NEVER;

	for (size_t i = 0; i < machine->script.requests.count; i++)
		ts = MIN(ts, machine->arrivals[i].ts);
	return ts;
}

void interrupts_tick(struct machine *machine)
{
	while (machine->timers.count && machine->timers.items[0].ts == machine->now) {
		struct timer timer = pop_timer(machine);

		/* The timer of a task that was woken sooner stays in the heap. */
		if (timer.task->due_ts == timer.ts)
			fire(machine, timer.task);
	}
	for (size_t i = 0; i < machine->script.requests.count; i++) {
		if (machine->arrivals[i].ts != machine->now)
			continue;
		deliver_request(machine, machine->script.requests.items[i].queue);
		plan_arrival(&machine->arrivals[i], &machine->script.requests.items[i]);
	}
}
