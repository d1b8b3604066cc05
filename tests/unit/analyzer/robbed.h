/* A script of the simulator, with thieves' events laid over it. */
#pragma once

#include "tests/unit/analyzer/stories.h"

/* A line's fields, at a time from the recording's start. A list is in order, and ends with a NULL.
 */
struct extra_line {
	int ms;
	const char *fields;
};

/* `request` may be NULL. */
struct store *robbed_load(const char *script, const struct extra_line *extras,
			  const struct focus_request *request);

#define ROBBED_FOCUS(request, script, ...) \
	AUTO(store)                        \
	struct store *store =              \
		robbed_load(script, (const struct extra_line[]){ __VA_ARGS__, { 0 } }, request)
#define ROBBED(script, ...) ROBBED_FOCUS(NULL, script, __VA_ARGS__)

/* clang-format off */
#define BETWEEN_MS(from, to, cpu, enter, leave, fields) \
	{ from, "'cpu':" #cpu ",'type':'" enter "'," fields }, \
	{ to, "'cpu':" #cpu ",'type':'" leave "'," fields }
#define NET_RX(from, to, cpu) \
	BETWEEN_MS(from, to, cpu, "softirq_enter", "softirq_exit", "'vector':3,'context':'softirq'")
#define RECLAIM(from, to, cpu, kind) \
	BETWEEN_MS(from, to, cpu, "reclaim_begin", "reclaim_end", "'kind':'" kind "'")
/* A reading at `at`, of the `length` before it. */
#define STEAL(at, length, cpu, ms) \
	{ at, "'type':'cpu_counters','target_cpu':" #cpu ",'dur':" #length "000000,'steal_ns':" #ms "000000" }
/* clang-format on */
