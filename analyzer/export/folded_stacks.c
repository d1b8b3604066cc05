/* User stacks as lines for a flame graph: "app;main;commit;fdatasync;[file /db/wal] 100000". */
#include "analyzer/export/export.h"
#include "analyzer/export/stack_rows.h"
#include "common/base/interner.h"
#include "common/base/text.h"

struct folded_line {
	const char *text;
	int64_t ns;
};

struct folded_stacks {
	enum code_weight weight;
	struct interner texts;
	ARRAY(struct folded_line) lines; /* by the number of the text - 1 */
	struct buffer text;
};

static void folded_stacks_cleanup(struct folded_stacks *stacks)
{
	interner_cleanup(&stacks->texts);
	free(stacks->lines.items);
	buffer_cleanup(&stacks->text);
}

static void add_name(struct buffer *text, const char *name)
{
	if (text->size)
		buffer_add_char(text, ';');

	size_t start = text->size;

	text_add_printable(text, slice_of(name));
	for (size_t at = start; at < text->size; at++)
		if (text->data[at] == ';')
			text->data[at] = ':';
}

static void add_row(void *context, const struct stack_row *row)
{
	struct folded_stacks *stacks = context;
	struct buffer *text = &stacks->text;

	if (!row->ns[stacks->weight])
		return;
	buffer_truncate(text, 0);
	if (*row->program)
		add_name(text, row->program);
	for (size_t depth = row->count; depth-- > 0;)
		add_name(text, row->frames[depth].function);
	if (strcmp(row->state, "blocked") == 0) {
		AUTO(mem)
		char *wait =
			mem_printf("[%s%s%s]", *row->object_kind ? row->object_kind : "blocked",
				   *row->object ? " " : "", row->object);

		add_name(text, wait);
	} else if (row->in_kernel) {
		add_name(text, "[kernel]");
	}

	uint32_t number = interner_add(&stacks->texts, buffer_slice(text));

	if (number > stacks->lines.count)
		ARRAY_PUSH(stacks->lines)->text = stacks->texts.texts.items[number - 1].data;
	stacks->lines.items[number - 1].ns += row->ns[stacks->weight];
}

static int by_text(const void *left, const void *right)
{
	const struct folded_line *a = left, *b = right;

	return strcmp(a->text, b->text);
}

int export_folded_stacks(struct store *store, enum code_weight weight, FILE *stream,
			 struct error *err)
{
	AUTO(folded_stacks) struct folded_stacks stacks = { .weight = weight };
	int rc = code_weight_check(store, &stacks.weight, err);

	if (rc == 0)
		rc = stack_rows_each(store, add_row, &stacks, err);
	if (rc < 0)
		return rc;
	ARRAY_SORT(stacks.lines, by_text);
	ARRAY_EACH(line, stacks.lines)
		fprintf(stream, "%s %lld\n", line->text, (long long)line->ns);
	return 0;
}
