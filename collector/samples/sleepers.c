#include "collector/samples/sleepers.h"

#include "collector/os/memory.h"
#include "collector/samples/call_in_proc.h"
#include "collector/samples/call_site.h"
#include "common/base/clock.h"

#define STACK_BYTES (64 << 10)
/* A wait is left alone until it is SHORT_NS old. From LONG_NS it is sampled at any cost. */
#define SHORT_NS (2 * NS_PER_MS)
#define LONG_NS (100 * NS_PER_MS)
/* One of this age will do while half of the credit is left; and in a round with no sample of a
 * wait, as beside a process that takes all of perf's offers. */
#define SHORTEST_NS (250 * NS_PER_US)
/* Between those, waits are sampled at up to 12 a second, the longest first, after a first 200. */
#define POLL_COST_NS (80 * NS_PER_MS)
#define POLL_CREDIT_NS (200 * POLL_COST_NS)
/* The rings must not wait longer than this for their next round. */
#define MAX_POLLING_NS (10 * NS_PER_MS)

struct sleeper {
	int64_t since_ts;
	int32_t tid;
};

static void sample_thread(struct sampling *sampling, struct sampled_thread *thread)
{
	struct sample_message sample = { .ts = sampling->round_ts,
					 .tid = thread->tid,
					 .flags = SAMPLE_IS_BLOCKED };
	struct blocked_call call = { .pid = thread->pid };
	struct call_in_proc found;
	AUTO(fd) int fd = call_in_proc_open(thread->pid, thread->tid);

	thread->needs_stack = false;
	if (fd < 0 && (errno == ENOENT || errno == ESRCH))
		sampling_remove_thread(sampling, thread->tid);
	if (!call_in_proc_read(fd, &found))
		return;
	registers_set(&sample.registers, REGISTER_SP, found.sp);
	registers_set(&sample.registers, REGISTER_PC, found.pc);
	/* vfork() keeps its return address where the first argument would be. */
	if (found.number >= 0)
		call_site_set_arguments(&sample.registers, found.arguments);
	memcpy(call.arguments, found.arguments, sizeof(call.arguments));
	call.call = system_call_numbered(found.number);
	call.stack.address = found.sp;

	char *room = buffer_reserve(&sampling->stack, STACK_BYTES);

	call.stack.bytes = (struct slice){ room, memory_read(sample.tid, call.stack.address, room,
							     STACK_BYTES) };
	if (!sampling_has_run_since(sampling, sample.tid, sample.ts, fd))
		sampling_send(sampling, &call, &sample);
}

static int compare_sleepers(const void *left, const void *right)
{
	const struct sleeper *a = left, *b = right;

	return COMPARE(a->since_ts, b->since_ts);
}

static bool may_poll(struct sampling *sampling, int64_t since_ts)
{
	int64_t now = sampling->round_ts;
	bool is_choosy = sampling->poll_debt_ts - now > POLL_CREDIT_NS / 2 &&
			 sampling->wait_sample_ts == now;

	if (now - since_ts < (is_choosy ? SHORT_NS : SHORTEST_NS))
		return false;
	if (now - since_ts >= LONG_NS)
		return true;
	if (sampling->poll_debt_ts - now > POLL_CREDIT_NS)
		return false;
	sampling->poll_debt_ts = MAX(sampling->poll_debt_ts, now) + POLL_COST_NS;
	return true;
}

bool sleepers_sample(struct sampling *sampling)
{
	AUTO(array) ARRAY(struct sleeper) sleepers = { 0 };
	int64_t until_ts = clock_now_ns() + MAX_POLLING_NS;

	ARRAY_EACH(thread, sampling->tasks.threads)
		if (thread->needs_stack)
			*ARRAY_PUSH(sleepers) = (struct sleeper){ thread->switch_ts, thread->tid };
	ARRAY_SORT(sleepers, compare_sleepers);
	ARRAY_EACH(sleeper, sleepers) {
		if (clock_now_ns() > until_ts || !may_poll(sampling, sleeper->since_ts))
			return true;
		sample_thread(sampling, sampled_tasks_thread(&sampling->tasks, sleeper->tid));
	}
	return false;
}

void sleepers_renew(struct sampling *sampling)
{
	ARRAY_EACH(thread, sampling->tasks.threads)
		thread->needs_stack = thread->is_blocked;
}
