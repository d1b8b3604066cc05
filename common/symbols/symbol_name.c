#include "common/symbols/symbol_name.h"

#include <ctype.h>
#include <libiberty/demangle.h>

#include "common/base/mem.h"
#include "common/base/slice.h"

static char *demangle(const char *symbol, int options)
{
	bool mangled = symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
	char *name = mangled ? cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | options) : NULL;

	return name ? name : mem_string(symbol);
}

char *symbol_name(const char *symbol)
{
	return demangle(symbol, 0);
}

char *symbol_full_name(const char *symbol)
{
	return demangle(symbol, DMGL_PARAMS);
}

/* The number tells these from Go's names, such as main.part. */
static bool is_numbered_suffix(const char *dot)
{
	static const char *const suffixes[] = { ".part.", ".isra.",	".constprop.", ".cold.",
						".llvm.", ".lto_priv.", ".__uniq." };

	for (size_t i = 0; i < LENGTH_OF(suffixes); i++)
		if (slice_starts_with(slice_of(dot), suffixes[i]) &&
		    isdigit((unsigned char)dot[strlen(suffixes[i])]))
			return true;
	return false;
}

char *symbol_source_name(const char *symbol)
{
	const char *end = strchrnul(symbol, '.');

	while (*end && !is_numbered_suffix(end) && strcmp(end, ".cold") != 0)
		end = strchrnul(end + 1, '.');

	AUTO(mem) char *bare = mem_copy(symbol, end - symbol);

	return symbol_name(bare);
}
