#include "collector/samples/sleepers.h"

#include "collector/os/memory.h"
#include "collector/os/sysfile.h"
#include "common/base/clock.h"

#define STACK_BYTES (64 << 10)
/* A wait is left alone until it is SHORT_NS old. From LONG_NS it is sampled at any cost. */
#define SHORT_NS (2 * NS_PER_MS)
#define LONG_NS (100 * NS_PER_MS)
/* Between those, waits are sampled at up to 200 a second, the longest first, after a first 200. */
#define POLL_COST_NS (5 * NS_PER_MS)
#define POLL_CREDIT_NS NS_PER_S
/* The rings must not wait longer than this for their next round. */
#define MAX_POLLING_NS (10 * NS_PER_MS)
#define SYSCALL_WORDS 8 /* six arguments, the stack pointer and the program counter */

struct sleeper {
	int64_t since_ts;
	int32_t tid;
};

bool sleepers_parse(const char *text, struct blocked_call *call, struct registers *registers)
{
	uint64_t words[SYSCALL_WORDS];
	size_t count = 0;
	char *at;
	long number = strtol(text, &at, 10);

	while (*at == ' ' && count < SYSCALL_WORDS)
		words[count++] = strtoull(at + 1, &at, 16);
	if (count < 2 || !words[count - 1])
		return false;
	registers_set(registers, REGISTER_SP, words[count - 2]);
	registers_set(registers, REGISTER_PC, words[count - 1]);
	call->stack.address = words[count - 2];
	if (count == SYSCALL_WORDS) {
		call->call = system_call_numbered(number);
		memcpy(call->arguments, words, sizeof(call->arguments));
		/* vfork() keeps its return address in one of them. */
		call_finder_set_arguments(registers, words);
	}
	return true;
}

static void sample_thread(struct sampling *sampling, struct sampled_thread *thread)
{
	struct sample_message sample = { .ts = sampling->round_ts,
					 .tid = thread->tid,
					 .flags = SAMPLE_IS_BLOCKED };
	struct blocked_call call = { .pid = thread->pid };

	thread->needs_stack = false;
	if (!sysfile_read(&sampling->text, "/proc/%d/task/%d/syscall", thread->pid, thread->tid)) {
		if (errno == ENOENT || errno == ESRCH)
			sampling_remove_thread(sampling, thread->tid);
		return;
	}
	if (!sleepers_parse(buffer_text(&sampling->text), &call, &sample.registers))
		return;

	char *room = buffer_reserve(&sampling->stack, STACK_BYTES);

	call.stack.bytes = (struct slice){ room, memory_read(sample.tid, call.stack.address, room,
							     STACK_BYTES) };
	if (!sampling_has_run_since(sampling, sample.tid, sample.ts))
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

	if (now - since_ts < SHORT_NS)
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
