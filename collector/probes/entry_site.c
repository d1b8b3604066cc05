#include "collector/probes/entry_site.h"

uint64_t entry_site_find(const struct elf_code *code, uint64_t function)
{
	AUTO(array) instruction_list instructions = { 0 };
	uint64_t entry = 0;

	if (elf_code_takes_probe(code, function))
		return function;

	struct code_range range = elf_code_range_at(code, function);

	if (range.address != function || !elf_code_decode(code, range, &instructions))
		return 0;
	ARRAY_EACH(instruction, instructions) {
		if (elf_code_takes_probe(code, instruction->address))
			entry = instruction->address;
		if (entry || !instruction->is_vector_only)
			break;
	}
	ARRAY_EACH(instruction, instructions)
		if (instruction->target > function && instruction->target <= entry)
			return 0;
	return entry;
}

int entry_site_require(const struct elf_code *code, struct binary_matches *matches,
		       struct note_buffer *notes, struct error *err)
{
	AUTO(binary_matches) struct binary_matches dropped = { 0 };
	size_t kept = 0;

	ARRAY_EACH(match, matches->list) {
		if (entry_site_find(code, match->address))
			matches->list.items[kept++] = *match;
		else
			*ARRAY_PUSH(dropped.list) = *match;
	}
	matches->list.count = kept;
	if (!dropped.list.count)
		return 0;
	if (!kept) {
		error_describe(err, false,
			       "%s begins with an instruction on which a uprobe is not safe",
			       dropped.list.items->name);
		return error_remedy(err, -ENOTSUP, "trace a caller, or build with -fcf-protection");
	}
	note_buffer_warn(
		notes,
		"Calls of %s%s are missing: the code begins with an instruction on which a "
		"uprobe is not safe. Trace a caller, or build with -fcf-protection.",
		dropped.list.items->name, dropped.list.count > 1 ? " and others" : "");
	return 0;
}
