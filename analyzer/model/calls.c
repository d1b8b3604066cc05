/*
 * Each thread has a stack of open calls. A return belongs to the entry with its function and its
 * stack pointer, not simply to the latest entry, because returns go missing (an exception, longjmp,
 * the kernel's limit of 64 pending return probes) and so do entries (--where, a probe added
 * mid-call):
 *
 *	enter f sp=900, enter g sp=800, enter g sp=700, return f sp=900
 *
 * ends f, and both calls of g are unfinished. Stacks grow down, so an entry at or above an open
 * call's stack pointer also shows that call to be over, unless it is a tail call from it.
 *
 * A goroutine has a stack of its own, whichever thread runs it.
 *
 * Spans share the stack but have no stack pointer, and may outlive the call that began them.
 */
#include "analyzer/model/calls.h"

#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/idmap.h"

struct frame {
	struct call call;
	uint64_t stack_pointer;
	int64_t latest_end_ts; /* when the call that jumped to this one returned */
	struct buffer text;    /* behind the call's slices; kept for the next call at this depth */
};

struct stack {
	uint64_t key;
	ARRAY(struct frame) frames;
	size_t open; /* the frames after these are spare */
};

struct calls {
	struct calls_sink sink;
	int64_t last_id;
	struct idmap by_key; /* to an index in `stacks`, plus 1; only those with open calls */
	ARRAY(struct stack) stacks;
	ARRAY(uint32_t) spare_stacks;
};

struct calls *calls_new(struct calls_sink sink)
{
	struct calls *calls = mem_new(1, sizeof(*calls));

	calls->sink = sink;
	return calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	ARRAY_EACH(stack, calls->stacks) {
		ARRAY_EACH(frame, stack->frames)
			buffer_cleanup(&frame->text);
		free(stack->frames.items);
	}
	free(calls->stacks.items);
	free(calls->spare_stacks.items);
	idmap_cleanup(&calls->by_key);
	free(calls);
}

/* A goroutine is known by an address, which other processes use too. */
static uint64_t key_of(const struct event *event, uint32_t process)
{
	if (!event->call.goroutine)
		return (uint32_t)event->tid;
	return 1ULL << 63 | (((uint64_t)process << 44) ^ (event->call.goroutine >> 4));
}

static struct stack *find_stack(struct calls *calls, uint64_t key)
{
	uint32_t number = idmap_get(&calls->by_key, key);

	return number ? &calls->stacks.items[number - 1] : NULL;
}

static struct stack *add_stack(struct calls *calls, uint64_t key)
{
	uint32_t number;

	if (calls->spare_stacks.count) {
		number = calls->spare_stacks.items[--calls->spare_stacks.count];
	} else {
		*ARRAY_PUSH(calls->stacks) = (struct stack){ 0 };
		number = calls->stacks.count;
	}
	idmap_put(&calls->by_key, key, number);
	calls->stacks.items[number - 1].key = key;
	return &calls->stacks.items[number - 1];
}

static void release_if_empty(struct calls *calls, const struct stack *stack)
{
	if (stack->open)
		return;
	*ARRAY_PUSH(calls->spare_stacks) = stack - calls->stacks.items + 1;
	idmap_remove(&calls->by_key, stack->key);
}

/* `exit` is NULL for an unfinished call. */
static void end_frame(struct calls *calls, struct stack *stack, size_t at, const struct event *exit)
{
	struct frame *frames = stack->frames.items;
	struct frame ended = frames[at];
	void (*tell)(void *context, const struct call *call) =
		exit && exit->call.is_rejected ? calls->sink.rejected : calls->sink.ended;

	if (exit) {
		ended.call.dur = MAX(MIN(exit->ts, ended.latest_end_ts) - ended.call.ts, 0);
		ended.call.result = exit->call.values;
	}
	if (tell)
		tell(calls->sink.context, &ended.call);
	stack->open--;
	memmove(&frames[at], &frames[at + 1], (stack->open - at) * sizeof(*frames));
	frames[stack->open] = ended;
}

/* Ends the function calls whose stack pointer is below `limit`. */
static void unwind(struct calls *calls, struct stack *stack, uint64_t limit)
{
	for (size_t at = stack->open; at--;) {
		uint64_t stack_pointer = stack->frames.items[at].stack_pointer;

		if (stack_pointer >= limit)
			break;
		if (stack_pointer)
			end_frame(calls, stack, at, NULL);
	}
}

static bool is_call_of(const struct frame *frame, const struct event *event)
{
	struct slice name = event->call.function;

	return frame->call.is_span == event->call.is_span &&
	       frame->call.function.size == name.size &&
	       (!name.size || memcmp(frame->call.function.data, name.data, name.size) == 0);
}

static void keep_text(struct frame *frame, const struct event *event)
{
	const struct slice from[] = { event->call.function, event->call.caller,
				      event->call.values };
	struct slice *to[] = { &frame->call.function, &frame->call.caller, &frame->call.args };

	buffer_truncate(&frame->text, 0);
	char *at = buffer_reserve(&frame->text, from[0].size + from[1].size + from[2].size);

	for (size_t i = 0; i < LENGTH_OF(from); at += from[i++].size) {
		if (from[i].size)
			memcpy(at, from[i].data, from[i].size);
		*to[i] = (struct slice){ at, from[i].size };
	}
}

/* Gives up the outermost span, which may never be ended, or else the innermost call. */
static void make_room(struct calls *calls, struct stack *stack)
{
	size_t at = 0;

	while (at + 1 < stack->open && !stack->frames.items[at].call.is_span)
		at++;
	end_frame(calls, stack, at, NULL);
}

static void enter(struct calls *calls, const struct event *event, uint64_t key, uint32_t thread)
{
	struct stack *stack = find_stack(calls, key);
	uint64_t stack_pointer = event->call.stack_pointer;

	if (!stack)
		stack = add_stack(calls, key);
	if (stack_pointer)
		unwind(calls, stack, stack_pointer + !event->call.is_tail_call);
	if (stack->open == CALLS_MAX_DEPTH)
		make_room(calls, stack);
	if (stack->open == stack->frames.count)
		*ARRAY_PUSH(stack->frames) = (struct frame){ 0 };
	struct frame *frame = &stack->frames.items[stack->open];

	frame->stack_pointer = stack_pointer;
	frame->latest_end_ts = INT64_MAX;
	frame->call = (struct call){
		.id = ++calls->last_id,
		.parent_id = stack->open ? frame[-1].call.id : 0,
		.ts = event->ts,
		.dur = EVENT_UNKNOWN,
		.tid = event->tid,
		.thread = thread,
		.depth = stack->open,
		.is_span = event->call.is_span,
	};
	keep_text(frame, event);
	for (size_t at = stack->open++; at-- && !frame->call.is_recursive;)
		frame->call.is_recursive = is_call_of(&stack->frames.items[at], event);
	if (calls->sink.entered)
		calls->sink.entered(calls->sink.context, &frame->call);
}

static bool is_ended_by(const struct frame *frame, const struct event *event)
{
	if (event->call.is_span)
		return frame->call.is_span;
	return frame->stack_pointer == event->call.stack_pointer && is_call_of(frame, event);
}

/* A tail call ends at the same instruction as its caller, and either event may come first. */
static void end_inner_calls(struct calls *calls, struct stack *stack, size_t at, int64_t ts)
{
	for (size_t inner = stack->open - 1; inner > at; inner--) {
		struct frame *frame = &stack->frames.items[inner];

		if (frame->stack_pointer)
			frame->latest_end_ts = MIN(frame->latest_end_ts, ts);
		else if (!frame->call.is_span)
			end_frame(calls, stack, inner, NULL);
	}
}

static void leave(struct calls *calls, const struct event *event, uint64_t key)
{
	struct stack *stack = find_stack(calls, key);

	if (!stack)
		return;
	unwind(calls, stack, event->call.stack_pointer);
	for (size_t at = stack->open; at--;) {
		if (!is_ended_by(&stack->frames.items[at], event))
			continue;
		if (!event->call.is_span && !event->call.is_unfinished)
			end_inner_calls(calls, stack, at, event->ts);
		end_frame(calls, stack, at, event->call.is_unfinished ? NULL : event);
		break;
	}
	release_if_empty(calls, stack);
}

static void abandon(struct calls *calls, uint64_t key)
{
	struct stack *stack = find_stack(calls, key);

	if (!stack)
		return;
	while (stack->open)
		end_frame(calls, stack, stack->open - 1, NULL);
	release_if_empty(calls, stack);
}

void calls_finish(struct calls *calls)
{
	ARRAY_EACH(stack, calls->stacks)
		if (stack->open)
			abandon(calls, stack->key);
}

void calls_feed(struct calls *calls, const struct event *event, uint32_t thread, uint32_t process)
{
	if (event->type == EVENT_CALL_ENTER && event->tid > 0)
		enter(calls, event, key_of(event, process), thread);
	if (!calls->by_key.count)
		return;
	switch (event->type) {
	case EVENT_CALL_EXIT:
		leave(calls, event, key_of(event, process));
		break;
	case EVENT_EXIT:
		abandon(calls, event->named.tid);
		break;
	case EVENT_FORK:
		abandon(calls, event->fork.child_tid);
		break;
	case EVENT_EXEC:
		abandon(calls, event->exec.tid);
		abandon(calls, event->exec.old_tid);
		break;
	/* A later return could be that of an entry that was lost. */
	case EVENT_ANOMALY:
		if (slice_equals(event->count.name, ANOMALY_CALL_EVENTS_LOST))
			calls_finish(calls);
		break;
	case EVENT_LOST:
		calls_finish(calls);
		break;
	default:
		break;
	}
}
