/* The programs that are known to run independent jobs from a number of slots. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UNLIMITED_SLOTS UINT32_MAX

struct runner {
	const char *program, *short_flag, *long_flag;
	uint32_t default_slots; /* 0: it depends on the machine */
	/* If its options end at a command to run: those of them whose value may be the next word.
	 */
	const char *valued_letters;
	const char *interpreter; /* if it is a script */
	const char *serializer;	 /* what keeps its jobs apart though it has slots, or NULL */
	bool has_jobserver;	 /* one that it starts can share its slots */
};

struct flag {
	char text[32];
	uint32_t count; /* 0 if there is no such flag */
};

/* NULL for any other program. `cmdline` is "" if it is not known. */
const struct runner *runner_of(const char *program, const char *cmdline);
/* The flag by which any program was asked for so many jobs or threads, as in -T1 or --jobs=4. */
struct flag runner_width_flag(const char *program, const char *cmdline);
/* The limit that a runner's command line states; `fallback` if it states none. */
uint32_t runner_stated_slots(const struct runner *runner, const char *cmdline, uint32_t fallback);
