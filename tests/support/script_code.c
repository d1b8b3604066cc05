#include "tests/support/script_code.h"

#include <err.h>

/* Takes what stands before `separator` off the text; or all of it. */
static struct slice take_until(struct slice *text, const char *separator)
{
	const char *end = memmem(text->data, text->size, separator, strlen(separator));
	struct slice head = { text->data, end ? (size_t)(end - text->data) : text->size };
	size_t taken = head.size + (end ? strlen(separator) : 0);

	*text = (struct slice){ text->data + taken, text->size - taken };
	return head;
}

static struct event_frame parse_frame(struct slice text)
{
	struct event_frame frame = { 0 };

	if (memchr(text.data, '!', text.size))
		frame.module = take_until(&text, "!");
	frame.function = take_until(&text, "@");
	frame.file = take_until(&text, ":");
	frame.line = text.size ? (int32_t)strtol(text.data, NULL, 10) : 0;
	return frame;
}

size_t script_add_stack(struct script *script, const char *text)
{
	struct script_stack *stack = ARRAY_PUSH(script->stacks);

	for (struct slice rest = slice_of(text); rest.size;) {
		struct slice frame = take_until(&rest, " > ");

		if (!stack->frames.count && slice_equals(frame, "...")) {
			stack->is_cut = true;
			continue;
		}
		(void)ARRAY_PUSH(stack->frames);
		memmove(stack->frames.items + 1, stack->frames.items,
			(stack->frames.count - 1) * sizeof(*stack->frames.items));
		stack->frames.items[0] = parse_frame(frame);
	}
	return script->stacks.count - 1;
}

size_t script_add_wait(struct script *script, const char *text)
{
	struct slice rest = slice_of(text), kind = take_until(&rest, " ");
	struct script_wait *wait = ARRAY_PUSH(script->waits);

	for (size_t i = OBJECT_FUTEX; wait_object_kind_name(i); i++)
		wait->kind = slice_equals(kind, wait_object_kind_name(i)) ? i : wait->kind;
	if (!wait->kind)
		errx(2, "\"on\" needs futex, file, pipe, socket or child, not %s", text);
	wait->operation = take_until(&rest, " ");
	wait->name = rest;
	return script->waits.count - 1;
}

enum work_kind script_find_spinning(const char *word)
{
	static const char *const words[] = {
		[WORK_USEFUL] = "off",
		[WORK_PAUSE] = "pause",
		[WORK_YIELD] = "yield",
		[WORK_PLAIN_SPIN] = "plain",
	};

	for (size_t i = 0; i < LENGTH_OF(words); i++)
		if (strcmp(word, words[i]) == 0)
			return i;
	errx(2, "\"spinning\" needs pause, yield, plain or off, not %s", word);
}
