/* What a thread's name tells. */
#pragma once

#include <fnmatch.h>
#include <stdbool.h>

/* Whether it is one of those with which the JVM, V8, .NET and jemalloc look after themselves. */
static inline bool thread_name_keeps_house(const char *name)
{
	return fnmatch("@(C[12] Compiler|G1 |GC Thread|VM |ZWorker|Shenandoah|V8 |.NET BGC|.NET "
		       "Tiered|jemalloc_bg)*",
		       name, FNM_EXTMATCH) == 0;
}
