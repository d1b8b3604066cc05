#include "analyzer/derive/function_match.h"

#include <fnmatch.h>
#include <string.h>

static bool ends_name(const char *rest)
{
	return !*rest || *rest == '(' || *rest == '<' || *rest == '[' || *rest == ' ' ||
	       fnmatch(".@(part|isra|constprop|cold|lto_priv|llvm|abi)*", rest, FNM_EXTMATCH) == 0;
}

bool function_matches(const char *function, const char *name)
{
	size_t length = strlen(name);
	int depth = 0;

	if (fnmatch(name, function, 0) == 0)
		return true;
	/* A word between brackets is a parameter's type. */
	for (const char *at = function; *at; at++) {
		if (!depth && (at == function || strchr(":./* ", at[-1])) &&
		    strncmp(at, name, length) == 0 && ends_name(at + length))
			return true;
		depth += (*at == '(' || *at == '<') - (depth && (*at == ')' || *at == '>'));
	}
	return false;
}
