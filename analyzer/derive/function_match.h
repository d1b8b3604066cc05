/* How a user names a function. */
#pragma once

#include <stdbool.h>

/*
 * Whether `name` is that function: in full, as a glob, or without its parameters, its namespace or
 * a compiler's suffix. So "insert" is cache::Table::insert(int), main.insert and insert.part.0.
 */
bool function_matches(const char *function, const char *name);
