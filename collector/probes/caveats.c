#include "collector/probes/caveats.h"

#define MAX_NAMES_SHOWN 3

struct names {
	struct buffer text;
	size_t count;
};

static void names_cleanup(struct names *names)
{
	buffer_cleanup(&names->text);
}

static void names_add(struct names *names, const char *name)
{
	if (names->count < MAX_NAMES_SHOWN)
		buffer_printf(&names->text, "%s%.150s", names->count ? ", " : "", name);
	if (names->count++ == MAX_NAMES_SHOWN)
		buffer_add_text(&names->text, " and others");
}

void caveats_warn(const struct traced_function *functions, size_t count, struct note_buffer *notes)
{
	AUTO(names) struct names unreadable = { 0 }, jumping = { 0 };
	bool has_go = false;

	for (size_t i = 0; i < count; i++) {
		/* A reader finds out whether any of an allocator's results were in fact missed. */
		if (functions[i].is_allocator)
			continue;
		if (functions[i].is_unreadable)
			names_add(&unreadable, functions[i].name);
		if (functions[i].has_unseen_exit)
			names_add(&jumping, functions[i].name);
		has_go |= functions[i].is_go;
	}
	if (unreadable.count)
		note_buffer_warn(
			notes,
			"Calls of %s have no duration: the code could not be decoded, and a "
			"return probe is not safe there. Trace a caller instead.",
			unreadable.text.data);
	if (jumping.count)
		note_buffer_warn(
			notes,
			"Calls of %s have no duration if they end in a jump to another file "
			"or through a pointer. To time those, build with "
			"-fno-optimize-sibling-calls.",
			jumping.text.data);
	if (has_go)
		note_buffer_warn(
			notes, "A Go call's time running, queued and blocked is that of the thread "
			       "on which it began, which may have run other goroutines.");
}
