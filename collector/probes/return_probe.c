#include "collector/probes/return_probe.h"

#include "collector/os/kernel_release.h"

/*
 * From 6.11, a return probe on x86-64 makes the process issue a system call, which a seccomp filter
 * may punish. 6.14 exempts it. A release's name does not say whether it has that fix as a backport,
 * and a process can install a filter at any time.
 */
static bool trips_seccomp(UNUSED const char *release)
{
#ifdef __x86_64__
	return kernel_release_is_at_least(release, 6, 11) &&
	       !kernel_release_is_at_least(release, 6, 14);
#else
	return false;
#endif
}

bool return_probe_suits(const struct elf_file *elf, const char *release, bool has_filter)
{
	/* Other files' code may throw through a callback, or run it in a coroutine. */
	if (elf->is_library || elf->loads_libraries)
		return false;
	/* A call that longjmp left would take the return of a later one that was filtered out. */
	if (elf->uses_longjmp && has_filter)
		return false;
	return !elf->is_go && !elf->handles_stacks && !trips_seccomp(release);
}
