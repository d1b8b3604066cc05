#include "common/symbols/elf_traits.h"

#include "common/base/slice.h"

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	while (*prefixes && !slice_starts_with(slice_of(name), *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

void elf_traits_note_symbol(struct elf_file *file, const char *symbol, uint64_t address)
{
	/* sigaltstack() is a portable way to start a coroutine. */
	static const char *const stack_handlers[] = {
		"Unwind_",	 "cxa_throw",	 "gxx_personality", "gcc_personality",
		"rust_eh_",	 "pthread_exit", "pthread_cancel",  "thrd_exit",
		"backtrace",	 "makecontext",	 "swapcontext",	    "setcontext",
		"jump_fcontext", "sigaltstack",	 "morestack",	    NULL,
	};
	static const char *const loaders[] = { "dlopen", "dlmopen", NULL };
	static const char *const long_jumps[] = { "longjmp", "siglongjmp", NULL };
	const char *name = symbol + strspn(symbol, "_");

	file->handles_stacks |= starts_with_any(name, stack_handlers);
	file->loads_libraries |= starts_with_any(name, loaders);
	file->uses_longjmp |= starts_with_any(name, long_jumps);
	if (!file->is_go)
		return;
	/* The suffix marks what still follows the older convention. */
	file->has_go_registers |= strstr(symbol, ".abi0") != NULL;
	if (strcmp(symbol, "runtime.text") == 0)
		file->go_start = address;
	if (strcmp(symbol, "runtime.etext") == 0)
		file->go_end = address;
}

void elf_traits_note_library(struct elf_file *file, const char *name)
{
	static const char *const c_library[] = { "libc.",  "libm.",    "libpthread.", "librt.",
						 "libdl.", "ld-linux", NULL };

	file->loads_libraries |= !starts_with_any(name, c_library);
}
