#include "collector/probes/binary_match.h"

#include <ctype.h>
#include <fnmatch.h>

#include "common/base/buffer.h"

#define MAX_SUGGESTIONS 5
#define MAX_COMPARED 96 /* bytes of a name, when looking for a likely one */

/* Says why a function has no call and return to pair, or would not survive a return probe. */
static const char *hazard(const struct elf_file *elf, const struct elf_function *function)
{
	static const struct {
		const char *pattern, *reason;
	} hazards[] = {
		{ "*.cold", "it is jumped to, not called" },
		{ "*.cold.*", "it is jumped to, not called" },
		{ "restore_rt", "it is jumped to, not called" },
		{ "dl_runtime_*", "it is jumped to, not called" },
		{ "x86_*_thunk*", "it rewrites its return address" },
		{ "setjmp", "it returns twice" },
		{ "sigsetjmp", "it returns twice" },
		{ "vfork", "it returns twice" },
		{ "getcontext", "it returns twice" },
		{ "swapcontext", "it changes stacks" },
		{ "dlopen", "it looks at its return address" },
		{ "dlmopen", "it looks at its return address" },
		{ "dlsym", "it looks at its return address" },
		{ "dlvsym", "it looks at its return address" },
		{ "cxa_throw", "exceptions pass through it" },
		{ "cxa_rethrow", "exceptions pass through it" },
		{ "Unwind_*", "exceptions pass through it" },
	};
	const char *symbol = function->symbol + strspn(function->symbol, "_");

	if (function->address == elf->entry)
		return "it is the entry point, and has no return address";
	if (elf->is_go && strstr(symbol, ".abi0"))
		return "it is Go's assembly, which may switch stacks";
	for (size_t i = 0; i < LENGTH_OF(hazards); i++)
		if (fnmatch(hazards[i].pattern, symbol, 0) == 0)
			return hazards[i].reason;
	return NULL;
}

/* The same, for any of the names that the function's address has. */
static const char *hazard_at(const struct elf_file *elf, const struct elf_function *function)
{
	const struct elf_function *first = elf->functions.items,
				  *end = first + elf->functions.count;
	const struct elf_function *alias = function;
	const char *reason = NULL;

	while (alias > first && alias[-1].address == function->address)
		alias--;
	for (; alias < end && alias->address == function->address && !reason; alias++)
		reason = hazard(elf, alias);
	return reason;
}

enum match_kind {
	MATCH_EXACT, /* first, as "operator*" and "operator[]" are names too */
	MATCH_GLOB,
	MATCH_CLONE,
};

static bool text_matches(const char *text, const char *pattern, enum match_kind kind)
{
	if (kind == MATCH_CLONE)
		return slice_starts_with(slice_of(text), pattern) && text[strlen(pattern)] == '.';
	return (kind == MATCH_EXACT ? strcmp(pattern, text) : fnmatch(pattern, text, 0)) == 0;
}

static bool version_matches(const struct elf_function *function, const char *pattern,
			    enum match_kind kind)
{
	const char *at = strchr(pattern, '@');

	if (!at || !function->version || kind == MATCH_CLONE)
		return false;

	AUTO(mem) char *name = mem_copy(pattern, at - pattern);

	return text_matches(function->version, at + strspn(at, "@"), kind) &&
	       (text_matches(function->name, name, kind) || strcmp(function->symbol, name) == 0);
}

static bool function_matches(const struct elf_function *function, const char *pattern,
			     enum match_kind kind)
{
	/* A C++ clone demangles to its original's name. Only LLVM's are the whole function. */
	bool is_clone = strstr(function->symbol, ".part.") || strstr(function->symbol, ".isra.") ||
			strstr(function->symbol, ".constprop.");

	if (version_matches(function, pattern, kind))
		return true;
	if (kind == MATCH_CLONE && is_clone && strcmp(function->name, pattern) == 0)
		return true;
	if (kind == MATCH_EXACT && is_clone)
		return strcmp(function->symbol, pattern) == 0;
	/* A glob such as "*d*" is not meant for the letters of a mangled name. */
	if (text_matches(function->name, pattern, kind) ||
	    (pattern[0] == '_' && text_matches(function->symbol, pattern, kind)))
		return true;
	AUTO(mem) char *full_name = strchr(pattern, '(') ? elf_function_full_name(function) : NULL;

	return full_name && text_matches(full_name, pattern, kind);
}

/* The Levenshtein distance, whatever the case. */
static size_t distance(const char *a, const char *b)
{
	size_t a_size = strnlen(a, MAX_COMPARED), b_size = strnlen(b, MAX_COMPARED);
	size_t row[MAX_COMPARED + 1];

	for (size_t j = 0; j <= b_size; j++)
		row[j] = j;
	for (size_t i = 0; i < a_size; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < b_size; j++) {
			size_t changed = diagonal + (tolower((unsigned char)a[i]) !=
						     tolower((unsigned char)b[j]));

			diagonal = row[j + 1];
			row[j + 1] = MIN(changed, MIN(row[j], diagonal) + 1);
		}
	}
	return row[b_size];
}

struct suggestion {
	const char *name;
	size_t distance;
};

static int compare_suggestions(const void *left, const void *right)
{
	const struct suggestion *a = left, *b = right;

	return a->distance != b->distance ? COMPARE(a->distance, b->distance)
					  : strcmp(a->name, b->name);
}

static void suggest(const struct elf_file *elf, const char *pattern, struct buffer *out)
{
	AUTO(array) ARRAY(struct suggestion) likely = { 0 };
	size_t allowed = 1 + strlen(pattern) / 4, shown = 0;

	ARRAY_EACH(function, elf->functions) {
		const char *colon = strrchr(function->name, ':');
		size_t apart = MIN(distance(pattern, function->name),
				   colon ? distance(pattern, colon + 1) : SIZE_MAX);

		if ((apart <= allowed || strcasestr(function->name, pattern)) &&
		    !hazard_at(elf, function))
			*ARRAY_PUSH(likely) = (struct suggestion){ function->name, apart };
	}
	ARRAY_SORT(likely, compare_suggestions);
	ARRAY_EACH(one, likely)
		if (shown < MAX_SUGGESTIONS && (!shown || strcmp(one->name, one[-1].name) != 0))
			buffer_printf(out, "%s%.150s", shown++ ? ", " : "", one->name);
}

static int explain_no_match(const struct binary *binary, const char *pattern, struct error *err)
{
	AUTO(buffer) struct buffer likely = { 0 };

	suggest(binary->elf, pattern, &likely);
	error_describe(err, false, "%s has no function '%s'", binary->path, pattern);
	if (likely.size)
		return error_remedy(err, -ENOENT, "did you mean %s?", buffer_text(&likely));
	if (binary->elf->is_stripped)
		return error_remedy(
			err, -ENOENT,
			"it is stripped: use a build with symbols, or install its debug "
			"package");
	return error_remedy(
		err, -ENOENT,
		"it may be inlined, or in a library; percept calls --list %s shows what "
		"can be traced",
		binary->path);
}

static int compare_names(const void *left, const void *right)
{
	const struct elf_function *const *a = left, *const *b = right;

	return strcmp((*a)->name, (*b)->name);
}

/* Overloads get their parameters and old versions theirs, so that statistics keep them apart. */
static void name_matches(const struct elf_file *elf, struct binary_matches *matches)
{
	AUTO(array) ARRAY(const struct elf_function *) by_name = { 0 };

	ARRAY_EACH(function, elf->functions)
		if (!strstr(function->symbol, ".cold"))
			*ARRAY_PUSH(by_name) = function;
	ARRAY_SORT(by_name, compare_names);
	ARRAY_EACH(match, matches->list) {
		const struct elf_function **end = by_name.items + by_name.count;
		const struct elf_function **same =
			by_name.items ? bsearch(&match->function, by_name.items, by_name.count,
						sizeof(*same), compare_names)
				      : NULL;
		bool overloaded = false;

		while (same && same > by_name.items && compare_names(same - 1, same) == 0)
			same--;
		for (; same && same < end && compare_names(same, &match->function) == 0 &&
		       !overloaded;
		     same++)
			overloaded = (*same)->address != match->function->address &&
				     strcmp((*same)->symbol, match->function->symbol) != 0;

		AUTO(mem)
		char *name = overloaded ? elf_function_full_name(match->function)
					: mem_string(match->function->name);

		match->name = match->function->is_old_version
				      ? mem_printf("%s@%s", name, match->function->version)
				      : MOVE(name);
	}
}

int binary_match(const struct binary *binary, const char *pattern, struct binary_matches *out,
		 struct error *err)
{
	const char *refusal = NULL;
	uint64_t last_address = 0;

	for (enum match_kind kind = 0; kind <= MATCH_CLONE && !out->list.count; kind++) {
		out->are_clones = kind == MATCH_CLONE;
		ARRAY_EACH(function, binary->elf->functions) {
			if (function->address == last_address ||
			    !function_matches(function, pattern, kind))
				continue;
			const char *reason = hazard_at(binary->elf, function);

			last_address = function->address;
			if (reason)
				refusal = reason;
			else
				*ARRAY_PUSH(out->list) =
					(struct binary_match){ function, NULL, function->address };
		}
	}
	if (!out->list.count && refusal)
		return error_set(err, -ENOTSUP, "'%s' in %s is not safe to trace: %s", pattern,
				 binary->path, refusal);
	if (!out->list.count)
		return explain_no_match(binary, pattern, err);
	name_matches(binary->elf, out);
	return 0;
}

void binary_matches_cleanup(struct binary_matches *matches)
{
	ARRAY_EACH(match, matches->list)
		free(match->name);
	free(matches->list.items);
}
