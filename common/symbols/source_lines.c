/*
 * libdw's own look-ups need .debug_aranges, which clang and Go do not write, and search a whole
 * unit for each address. So the ranges of the units, and of each unit's functions, are indexed
 * here.
 */
#include "common/symbols/source_lines.h"

#include <dwarf.h>

#include "common/base/function_name.h"
#include "common/base/idmap.h"
#include "common/symbols/symbol_name.h"

/* Of namespaces and types around a function, and of blocks and inlined calls within it. */
#define MAX_DEPTH 128

struct die_range {
	uint64_t start, end;
	Dwarf_Die die;
};

typedef ARRAY(struct die_range) die_range_list;

struct source_lines {
	die_range_list units;
	ARRAY(die_range_list) functions;
	struct idmap functions_of_unit; /* by the unit's offset */
};

static void add_ranges(Dwarf_Die *die, die_range_list *out)
{
	Dwarf_Addr base, start, end;

	/* A linker leaves the code that it has dropped at address 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start > 1 && start < end)
			*ARRAY_PUSH(*out) = (struct die_range){ start, end, *die };
}

static int compare_ranges(const void *left, const void *right)
{
	const struct die_range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static Dwarf_Die *find_die(const die_range_list *ranges, uint64_t address)
{
	struct die_range *range = ARRAY_FLOOR(*ranges, start, address);

	return range && address < range->end ? &range->die : NULL;
}

struct source_lines *source_lines_new(Dwarf *dwarf)
{
	struct source_lines *lines = mem_new(1, sizeof(*lines));
	Dwarf_Die die;

	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
		add_ranges(&die, &lines->units);
	ARRAY_SORT(lines->units, compare_ranges);
	return lines;
}

void source_lines_free(struct source_lines *lines)
{
	if (!lines)
		return;
	ARRAY_EACH(functions, lines->functions)
		free(functions->items);
	free(lines->functions.items);
	free(lines->units.items);
	idmap_cleanup(&lines->functions_of_unit);
	free(lines);
}

static bool may_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type || tag == DW_TAG_subprogram ||
	       tag == DW_TAG_lexical_block;
}

static void index_functions(Dwarf_Die *unit, die_range_list *out)
{
	Dwarf_Die path[MAX_DEPTH];
	size_t depth = dwarf_child(unit, &path[0]) == 0;

	while (depth) {
		Dwarf_Die *die = &path[depth - 1];
		int tag = dwarf_tag(die);

		if (tag == DW_TAG_subprogram)
			add_ranges(die, out);
		if (depth < MAX_DEPTH && may_hold_functions(tag) &&
		    dwarf_child(die, &path[depth]) == 0) {
			depth++;
			continue;
		}
		while (depth && dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
			depth--;
	}
	ARRAY_SORT(*out, compare_ranges);
}

static Dwarf_Die *find_function(struct source_lines *lines, Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Off key = dwarf_dieoffset(unit);

	if (!idmap_get(&lines->functions_of_unit, key)) {
		index_functions(unit, ARRAY_PUSH(lines->functions));
		idmap_put(&lines->functions_of_unit, key, lines->functions.count);
	}
	return find_die(&lines->functions.items[idmap_get(&lines->functions_of_unit, key) - 1],
			address);
}

/* Moves to the block or the inlined call within `scope` that holds the address. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	for (int rc = dwarf_child(scope, &child); rc == 0; rc = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool follow(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), die);
}

/* From a method to the class that its `this` points to. */
static bool move_to_class(Dwarf_Die *die)
{
	return follow(die, DW_AT_object_pointer) && follow(die, DW_AT_type) &&
	       dwarf_peel_type(die, die) == 0 && follow(die, DW_AT_type) &&
	       dwarf_peel_type(die, die) == 0;
}

/* gcc mangles no name for an inlined method of a local class, and a lambda's class has none. */
static char *local_name(Dwarf_Die *function, const char *plain)
{
	Dwarf_Die class = *function;
	int line;

	if (!move_to_class(&class))
		return mem_string(plain);
	if (dwarf_diename(&class))
		return mem_printf("%s::%s", dwarf_diename(&class), plain);
	if (slice_starts_with(slice_of(plain), "operator()") && dwarf_decl_line(&class, &line) == 0)
		return mem_printf(LAMBDA_PREFIX "%d}", line);
	return mem_string(plain);
}

/* A mangled name has the namespace and the class. In C, it is only an alias for the linker. */
static char *name_of(Dwarf_Die *function)
{
	const char *linked = text_of(function, DW_AT_linkage_name);
	const char *plain = text_of(function, DW_AT_name);

	if (linked && linked[0] == '_' && (linked[1] == 'Z' || linked[1] == 'R'))
		return symbol_source_name(linked);
	return plain ? local_name(function, plain) : NULL;
}

static char *full_path(Dwarf_Die *unit, const char *file)
{
	const char *folder = text_of(unit, DW_AT_comp_dir);

	if (!file)
		return NULL;
	return file[0] != '/' && folder && folder[0] == '/' ? mem_printf("%s/%s", folder, file)
							    : mem_string(file);
}

static struct source_frame place_of_address(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	int number = 0;

	if (!line)
		return (struct source_frame){ 0 };
	dwarf_lineno(line, &number);
	return (struct source_frame){ .file = full_path(unit, dwarf_linesrc(line, NULL, NULL)),
				      .line = MAX(number, 0) };
}

static struct source_frame place_of_call(Dwarf_Die *unit, Dwarf_Die *call)
{
	struct source_frame frame = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) == 0)
		frame.line = (int32_t)MIN(number, INT32_MAX);
	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &number) == 0 &&
	    dwarf_getsrcfiles(unit, &files, NULL) == 0)
		frame.file = full_path(unit, dwarf_filesrc(files, number, NULL, NULL));
	return frame;
}

/* gcc may split a function, and then inline the second part back into the first. */
static bool is_part_of(Dwarf_Die *call, Dwarf_Die *function)
{
	const char *name = text_of(call, DW_AT_name);

	/* A name that both take from one origin is the very same string. */
	return name && name == text_of(function, DW_AT_name) &&
	       text_of(call, DW_AT_linkage_name) == text_of(function, DW_AT_linkage_name);
}

void source_lines_find(struct source_lines *lines, uint64_t address, source_frame_list *out)
{
	Dwarf_Die *unit = find_die(&lines->units, address);
	Dwarf_Die *function = unit ? find_function(lines, unit, address) : NULL;
	struct source_frame frame = { 0 };
	Dwarf_Die calls[MAX_DEPTH];
	size_t count = 0;

	if (unit)
		frame = place_of_address(unit, address);
	if (function)
		for (Dwarf_Die scope = *function; count < MAX_DEPTH && descend(&scope, address);)
			if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine &&
			    (count || !is_part_of(&scope, function)))
				calls[count++] = scope;
	while (count--) {
		frame.function = name_of(&calls[count]);
		frame.is_inlined = true;
		*ARRAY_PUSH(*out) = frame;
		frame = place_of_call(unit, &calls[count]);
	}
	frame.function = function ? name_of(function) : NULL;
	*ARRAY_PUSH(*out) = frame;
}
