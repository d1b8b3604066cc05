/* Demangled names, for people. */
#pragma once

#include "common/base/buffer.h"

/* How the name of a lambda begins, if the compiler gave it none. */
#define LAMBDA_PREFIX "{lambda at line "
/* And that of a function in Python's perf map. */
#define PYTHON_PREFIX "py::"

/*
 * Appends a function's name without the long lists of its templates' arguments and its parameters:
 * "Cache<std::string, std::vector<int> >::get(int)" becomes "Cache<>::get(int)".
 */
void function_name_add_short(struct buffer *out, struct slice name);
/* Likewise, and without ABI tags or the folders of a script: for a report's text. */
void function_name_add_brief(struct buffer *out, struct slice name);
/* Appends the name without V8's mark for its tier: "JS:*f" and "JS:~f" are one function, "JS:f". */
void function_name_add_untiered(struct buffer *out, struct slice name);
/*
 * Whether a user means that function by `name`: in full, shortened, or without its parameters, its
 * namespace or what a compiler adds. So "insert" is Table::insert(int), main.insert and
 * insert.part.0.
 */
bool function_name_matches(const char *function, const char *name);
