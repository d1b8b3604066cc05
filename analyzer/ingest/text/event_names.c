#include "analyzer/ingest/text/event_names.h"

#include <stdio.h>

#include "analyzer/ingest/text/pattern.h"

/* A kernel has some 2,500 events. More names than this are counted together as "other". */
#define MAX_NAMES 8192
#define MAX_NAME_BYTES 128

void event_names_cleanup(struct event_names *names)
{
	ARRAY_EACH(name, names->all)
		free(name->text);
	free(names->all.items);
	idmap_cleanup(&names->by_hash);
}

static uint64_t hash_of(struct slice text)
{
	uint64_t hash = text.size;

	for (size_t i = 0; i < text.size; i++)
		hash = hash * 31 + (unsigned char)text.data[i];
	return hash;
}

static struct event_name *intern(struct event_names *names, struct slice text)
{
	uint64_t key = hash_of(text);

	for (uint32_t place; (place = idmap_get(&names->by_hash, key)); key++) {
		struct event_name *name = &names->all.items[place - 1];

		if (name->size == text.size && memcmp(name->text, text.data, text.size) == 0)
			return name;
	}
	const struct body_kind *kind = body_kind_of(text);

	if (names->all.count >= MAX_NAMES && !kind->name[0] && !slice_equals(text, "other"))
		return intern(names, slice_of("other"));
	struct event_name *name = ARRAY_PUSH(names->all);

	*name = (struct event_name){ mem_copy(text.data, text.size), text.size, 0, kind,
				     thief_event_find(text) };
	idmap_put(&names->by_hash, key, names->all.count);
	return name;
}

static bool is_name_character(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || is_digit(c) || c == '.' ||
	       c == '-';
}

static struct slice take_word(struct slice *text)
{
	struct slice word = { text->data, 0 };

	while (word.size < text->size && is_name_character(word.data[word.size]))
		word.size++;
	*text = slice_after(*text, word.size);
	return word;
}

/* Lines with no "name:", which the kernel prints in forms of their own. */
static struct event_name *find_unnamed(struct event_names *names, struct slice word,
				       struct slice rest)
{
	char text[MAX_NAME_BYTES + sizeof("sys_enter_")];
	bool enters = slice_starts_with(rest, "(");

	if (!word.size && slice_starts_with(rest, "<stack trace"))
		return intern(names, slice_of("kernel_stack"));
	if (!word.size && slice_starts_with(rest, "<user stack trace"))
		return intern(names, slice_of("user_stack"));
	if ((enters || slice_starts_with(rest, " -> ")) && slice_cut_prefix(&word, "sys_")) {
		snprintf(text, sizeof(text), "sys_%s_%.*s", enters ? "enter" : "exit",
			 (int)word.size, word.data);
		return intern(names, slice_of(text));
	}
	if (word.size && slice_contains(rest, " <-"))
		return intern(names, slice_of("function"));
	return NULL;
}

/* perf may print a sample's period before the name, and trace-cmd the time since the last line. */
static struct slice skip_extra_column(const struct columns *columns)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if ((columns->is_perf && pattern_match(columns->rest, "%d %p", c)) ||
	    (slice_starts_with(columns->rest, "(") && pattern_match(columns->rest, "(+%d) %p", c)))
		return slice_skip_blanks(c[1].text);
	return columns->rest;
}

struct event_name *event_names_find(struct event_names *names, const struct columns *columns,
				    struct slice *body)
{
	*body = skip_extra_column(columns);
	struct slice word = take_word(body);

	if (word.size > MAX_NAME_BYTES)
		return NULL;
	if (!word.size || !slice_cut_prefix(body, ":"))
		return find_unnamed(names, word, *body);

	/* perf puts the system first, "sched:sched_switch:", but modifiers last, "cycles:u:". */
	struct slice after = *body;
	struct slice second = take_word(&after);

	if (second.size > 3 && second.size <= MAX_NAME_BYTES && slice_cut_prefix(&after, ":")) {
		word = second;
		*body = after;
	}
	/* Older Android kernels hide their symbols, so the marker's writer shows as address 0. */
	struct event_name *name =
		intern(names, slice_equals(word, "0") ? slice_of("tracing_mark_write") : word);

	if (slice_equals(word, "0") || slice_equals(word, "tracing_mark_write"))
		slice_cut_prefix(body, " ");
	else
		*body = slice_skip_blanks(*body);
	return name;
}

void event_names_report(const struct event_names *names, struct reorder_buffer *reorder)
{
	ARRAY_EACH(name, names->all)
		if (name->count)
			reorder_buffer_add_count(
				reorder, EVENT_COUNT,
				slice_of(name->kind->type == EVENT_MARK ? "print" : name->text),
				name->count);
}
