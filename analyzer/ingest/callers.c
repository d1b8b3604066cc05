#include "analyzer/ingest/callers.h"

#include "common/base/array.h"
#include "common/base/idmap.h"

/* Keeps the cost of one look-up bounded, whatever the file says. */
#define MAX_MAPPINGS_PER_SPACE 1024

struct symbol {
	uint64_t address, size;
	size_t name_at;
};

struct object {
	ARRAY(struct symbol) symbols; /* by address */
};

struct mapping {
	uint32_t probed_object, object;
	uint64_t bias;
	uint32_t next;	/* with the same probed bias: an index, plus 1 */
	uint32_t count; /* from here on */
};

struct callers {
	struct object objects[PROBE_MAX_OBJECTS];
	struct buffer names;
	ARRAY(struct mapping) mappings;
	struct idmap by_probed_bias; /* to the latest mapping's index, plus 1 */
};

struct callers *callers_new(void)
{
	return mem_new(1, sizeof(struct callers));
}

void callers_free(struct callers *callers)
{
	if (!callers)
		return;
	for (size_t i = 0; i < PROBE_MAX_OBJECTS; i++)
		free(callers->objects[i].symbols.items);
	buffer_cleanup(&callers->names);
	free(callers->mappings.items);
	idmap_cleanup(&callers->by_probed_bias);
	free(callers);
}

static void add_symbols(struct callers *callers, struct object *object, struct slice symbols)
{
	for (struct probe_symbol symbol; probe_symbol_next(&symbols, &symbol);) {
		size_t count = object->symbols.count;

		if (count && symbol.address <= object->symbols.items[count - 1].address)
			continue;
		*ARRAY_PUSH(object->symbols) =
			(struct symbol){ symbol.address, symbol.size, callers->names.size };
		buffer_add(&callers->names, symbol.name, strlen(symbol.name) + 1);
	}
}

static void add_mapping(struct callers *callers, const struct probe_note *note)
{
	uint32_t next = idmap_get(&callers->by_probed_bias, note->mapping.probed_bias);
	uint32_t count = next ? callers->mappings.items[next - 1].count + 1 : 1;

	*ARRAY_PUSH(callers->mappings) = (struct mapping){
		note->mapping.probed_object, note->object, note->mapping.bias, next, count,
	};
	idmap_put(&callers->by_probed_bias, note->mapping.probed_bias, callers->mappings.count);
}

void callers_add(struct callers *callers, const struct probe_note *note)
{
	if (note->kind == PROBE_NOTE_SYMBOLS)
		add_symbols(callers, &callers->objects[note->object], note->symbols);
	else
		add_mapping(callers, note);
}

static const char *find_in(const struct callers *callers, uint32_t object, uint64_t address)
{
	const struct symbol *symbols = callers->objects[object].symbols.items;
	size_t low = 0, high = callers->objects[object].symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - symbols[low - 1].address >= symbols[low - 1].size)
		return NULL;
	return callers->names.data + symbols[low - 1].name_at;
}

const char *callers_find(const struct callers *callers, uint32_t object, uint64_t bias,
			 uint64_t return_address)
{
	/* A call that is its function's last instruction returns to the next function. */
	uint64_t address = return_address - 1;
	const char *found = find_in(callers, object, address - bias);
	uint32_t next = found ? 0 : idmap_get(&callers->by_probed_bias, bias);

	if (next && callers->mappings.items[next - 1].count > MAX_MAPPINGS_PER_SPACE)
		return NULL;
	while (next) {
		const struct mapping *mapping = &callers->mappings.items[next - 1];
		const char *name =
			mapping->probed_object == object
				? find_in(callers, mapping->object, address - mapping->bias)
				: NULL;

		/* Two files had this address: after dlclose(), or with addresses not randomised. */
		if (name && found && name != found)
			return NULL;
		found = name ? name : found;
		next = mapping->next;
	}
	return found;
}
