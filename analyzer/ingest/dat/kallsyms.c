#include "analyzer/ingest/dat/kallsyms.h"

/* An address further than this from a symbol belongs to code that the table lacks. */
#define MAX_FUNCTION_BYTES (1 << 18)

void kallsyms_cleanup(struct kallsyms *table)
{
	buffer_cleanup(&table->text);
	free(table->symbols.items);
}

static int by_address(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
					: COMPARE(a->name.data, b->name.data);
}

void kallsyms_index(struct kallsyms *table)
{
	table->symbols.count = 0;
	for (const char *at = buffer_text(&table->text); *at; at += *at == '\n') {
		const char *line_end = at + strcspn(at, "\n");
		char *end;
		uint64_t address = strtoull(at, &end, 16);

		/* "ADDRESS TYPE NAME", where a compiler may have added ".isra.0" to the name. */
		if (address && line_end - end > 3 && end[0] == ' ' && end[2] == ' ')
			*ARRAY_PUSH(table->symbols) =
				(struct kernel_symbol){ address,
							{ end + 3, strcspn(end + 3, ". \t\n") } };
		at = line_end;
	}
	ARRAY_SORT(table->symbols, by_address);
}

struct slice kallsyms_find(const struct kallsyms *table, uint64_t address)
{
	size_t low = 0, high = table->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - table->symbols.items[low - 1].address > MAX_FUNCTION_BYTES)
		return slice_of("");
	return table->symbols.items[low - 1].name;
}
