/* A symbol as the source code spells it: C++ and Rust are demangled. The caller frees the name. */
#pragma once

/* With no parameters, and no Rust hash. */
char *symbol_name(const char *symbol);
/* With its parameters, which tell overloads apart. */
char *symbol_full_name(const char *symbol);
/* As symbol_name(), but a compiler's copy or part of a function, such as f.cold, is the function.
 */
char *symbol_source_name(const char *symbol);
