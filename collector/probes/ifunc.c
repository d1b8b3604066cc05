#include "collector/probes/ifunc.h"

static void add_implementations(const struct elf_code *code, const struct binary_match *match,
				struct binary_matches *out, struct note_buffer *notes)
{
	AUTO(array) code_range_list found = { 0 };

	elf_code_implementations(code, match->address, &found);
	ARRAY_EACH(range, found)
		*ARRAY_PUSH(out->list) =
			(struct binary_match){ match->function, mem_string(match->name),
					       range->address };
	if (!found.count) {
		note_buffer_warn(notes,
				 "%s is not traced: it is an IFUNC whose code was not found. Name "
				 "its implementations.",
				 match->name);
		return;
	}
	note_buffer_warn(notes,
			 "The loader chooses the code of %s, an IFUNC. Calls of the %zu "
			 "implementations that its resolver names count as its own.",
			 match->name, found.count);
}

int ifunc_expand(const struct elf_code *code, struct binary_matches *matches,
		 struct note_buffer *notes, struct error *err)
{
	AUTO(binary_matches) struct binary_matches given = *matches;

	*matches = (struct binary_matches){ .are_clones = given.are_clones };
	/* These go first, so that an implementation that also matched keeps its own name. */
	ARRAY_EACH(match, given.list)
		if (!match->function->is_indirect)
			*ARRAY_PUSH(matches->list) =
				(struct binary_match){ match->function, mem_string(match->name),
						       match->address };
	ARRAY_EACH(match, given.list)
		if (match->function->is_indirect)
			add_implementations(code, match, matches, notes);
	if (matches->list.count)
		return 0;
	error_describe(err, false, "%s is an IFUNC, and its resolver does not show what it chooses",
		       given.list.items->name);
	return error_remedy(err, -ENOTSUP,
			    "name its implementations; percept calls --list shows the functions");
}
