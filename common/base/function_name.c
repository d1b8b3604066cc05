#include "common/base/function_name.h"

#include <ctype.h>
#include <fnmatch.h>

#include "common/base/cleanup.h"

/* "<int>", "(char const*)" and Go's "(*Mutex)" are worth their room. */
#define MAX_KEPT_LIST 20

static bool follows_operator(struct slice name, size_t at)
{
	size_t size = strlen("operator");

	return at >= size && memcmp(name.data + at - size, "operator", size) == 0;
}

/* The size of the list that opens at `at`, with its brackets; 0 if none does. */
static size_t list_size(struct slice name, size_t at)
{
	char open = name.data[at], before = (char)(at ? name.data[at - 1] : ' ');
	size_t depth = 0;

	/* Rust's "<Type as Trait>::f" and "(anonymous namespace)" follow no name. */
	if ((open != '<' && open != '(') || follows_operator(name, at) ||
	    !(isalnum((unsigned char)before) || before == '_' || before == '>' || before == ')'))
		return 0;
	for (size_t end = at; end < name.size; end++) {
		bool is_arrow = name.data[end] == '>' && name.data[end - 1] == '-';

		depth += name.data[end] == open;
		depth -= name.data[end] == (open == '<' ? '>' : ')') && !is_arrow;
		if (!depth)
			return end + 1 - at;
	}
	return 0;
}

void function_name_add_short(struct buffer *out, struct slice name)
{
	for (size_t at = 0; at < name.size;) {
		size_t size = list_size(name, at);

		if (size > MAX_KEPT_LIST)
			buffer_add_text(out, name.data[at] == '<' ? "<>" : "(...)");
		else
			buffer_add(out, name.data + at, size ? size : 1);
		at += size ? size : 1;
	}
}

/* The size of an ABI tag, or of the folders of a script's path, that begins at `at`; or 0. */
static size_t clutter_size(struct slice name, size_t at)
{
	struct slice rest = { name.data + at, name.size - at };
	bool is_script = slice_starts_with(name, PYTHON_PREFIX) || slice_starts_with(name, "JS:");
	const char *last = slice_starts_with(rest, "[abi:") ? memchr(rest.data, ']', rest.size)
			   : is_script && *rest.data == '/' && strchr(" :", rest.data[-1])
				   ? memrchr(rest.data, '/', rest.size)
				   : NULL;

	return last ? last + 1 - rest.data : 0;
}

void function_name_add_brief(struct buffer *out, struct slice name)
{
	AUTO(buffer) struct buffer plain = { 0 };

	for (size_t at = 0, size; at < name.size; at += size ?: 1)
		if (!(size = clutter_size(name, at)))
			buffer_add_char(&plain, name.data[at]);
	function_name_add_short(out, buffer_slice(&plain));
}

void function_name_add_untiered(struct buffer *out, struct slice name)
{
	static const char *const prefixes[] = { "JS:", "LazyCompile:", "InterpretedFunction:",
						"Function:" };

	for (size_t i = 0; i < LENGTH_OF(prefixes); i++) {
		size_t size = strlen(prefixes[i]);

		if (!slice_starts_with(name, prefixes[i]) || name.size == size)
			continue;
		size += strchr("*~^+", name.data[size]) != NULL;
		buffer_add_text(out, "JS:");
		name = (struct slice){ name.data + size, name.size - size };
		break;
	}
	buffer_add(out, name.data, name.size);
}

static bool ends_name(const char *rest)
{
	return !*rest || *rest == '(' || *rest == '<' || *rest == '[' || *rest == ' ' ||
	       (*rest == ':' && rest[1] != ':') ||
	       fnmatch(".@(part|isra|constprop|cold|lto_priv|llvm|abi)*", rest, FNM_EXTMATCH) == 0;
}

/* Node and Python add the path of the source. */
static bool starts_source(const char *at)
{
	return (*at == ' ' || *at == ':') && at[1] == '/';
}

bool function_name_matches(const char *function, const char *name)
{
	size_t length = strlen(name);
	int depth = 0;
	AUTO(buffer) struct buffer shortened = { 0 };
	AUTO(buffer) struct buffer brief = { 0 };

	function_name_add_short(&shortened, slice_of(function));
	function_name_add_brief(&brief, slice_of(function));
	if (strcmp(buffer_text(&shortened), name) == 0 || strcmp(buffer_text(&brief), name) == 0)
		return true;
	/* A word between brackets is a parameter's type. */
	for (const char *at = function; *at && !starts_source(at); at++) {
		if (!depth && (at == function || strchr(":./*~^+ ", at[-1])) &&
		    strncmp(at, name, length) == 0 && ends_name(at + length))
			return true;
		depth += (*at == '(' || *at == '<') - (depth && (*at == ')' || *at == '>'));
	}
	return false;
}
