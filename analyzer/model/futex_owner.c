#include "analyzer/model/futex_owner.h"

#include <fnmatch.h>

#include "common/base/mem.h"

/* The frames of a wait that can tell its kind. */
#define INNER_FRAMES 8
/* The smaller of pthread_cond_t and pthread_rwlock_t, so a variable has at most one word's owner in
 * this. */
#define PTHREAD_OBJECT_BYTES 48

/* The first rule that fits any of the frames holds. */
static const struct {
	const char *function;
	enum futex_layout layout;
} rules[] = {
	{ "@(os::PlatformEvent|PlatformEvent|Parker)::park*", LAYOUT_PER_THREAD },
	{ "*pthread_?(clock|timed)join*", LAYOUT_PER_THREAD },
	{ "*pthread_@(rwlock|cond)_*", LAYOUT_PAIR },
	{ "std::sys::*RwLock::write_contended*", LAYOUT_BARE_PAIR },
};

enum futex_layout futex_owner_layout(const struct event_sample *sample)
{
	size_t best = LENGTH_OF(rules);

	for (size_t depth = 0; depth < MIN(sample->count, INNER_FRAMES); depth++) {
		struct slice name = sample->frames[depth].function;
		AUTO(mem) char *function = mem_copy(name.size ? name.data : "", name.size);

		for (size_t i = 0; i < best; i++)
			if (fnmatch(rules[i].function, function, FNM_EXTMATCH) == 0)
				best = i;
	}
	return best < LENGTH_OF(rules) ? rules[best].layout : LAYOUT_PLAIN;
}

void futex_owner_add_name(struct buffer *out, struct slice futex, enum futex_layout layout)
{
	if (!futex.size || layout == LAYOUT_PER_THREAD)
		return;

	/* The name is "0x7f08", "table+0x48" or "cache_lock". */
	AUTO(mem) char *name = mem_copy(futex.data, futex.size);
	char *plus = strrchr(name, '+'), *number = plus ? plus + 1 : name, *end;
	unsigned long long offset = strtoull(number, &end, 16);

	if (layout == LAYOUT_PLAIN || strncmp(number, "0x", 2) != 0 || *end) {
		buffer_add(out, futex.data, futex.size);
		return;
	}
	offset &= ~7ULL;
	buffer_add(out, name, plus ? plus - name : 0);
	if (!plus || offset >= (layout == LAYOUT_PAIR ? PTHREAD_OBJECT_BYTES : 1))
		buffer_printf(out, "%s0x%llx", plus ? "+" : "", offset);
}
