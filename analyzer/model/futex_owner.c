#include "analyzer/model/futex_owner.h"

#include <fnmatch.h>

#include "common/base/mem.h"

/* The frames of a wait that can tell its kind. */
#define INNER_FRAMES 8
/* The smaller of pthread_cond_t and pthread_rwlock_t, so a variable has at most one word's owner in
 * this. */
#define PTHREAD_OBJECT_BYTES 48

enum layout {
	LAYOUT_PLAIN,
	LAYOUT_PAIR,	  /* its waiters sleep on either half of one 64-bit word */
	LAYOUT_BARE_PAIR, /* likewise, and that word is all of it */
	LAYOUT_PER_THREAD,
};

/* The first rule that fits any of the frames holds. */
static const struct {
	const char *function;
	enum layout layout;
} rules[] = {
	{ "@(os::PlatformEvent|PlatformEvent|Parker)::park*", LAYOUT_PER_THREAD },
	{ "*pthread_?(clock|timed)join*", LAYOUT_PER_THREAD },
	{ "*pthread_@(rwlock|cond)_*", LAYOUT_PAIR },
	{ "std::sys::*RwLock::write_contended*", LAYOUT_BARE_PAIR },
};

static enum layout layout_of(const struct event_sample *sample)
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

void futex_owner_add_name(struct buffer *out, const struct event_sample *sample)
{
	enum layout layout = sample->object.size ? layout_of(sample) : LAYOUT_PER_THREAD;

	if (layout == LAYOUT_PER_THREAD)
		return;

	/* The name is "0x7f08", "table+0x48" or "cache_lock". */
	AUTO(mem) char *name = mem_copy(sample->object.data, sample->object.size);
	char *plus = strrchr(name, '+'), *number = plus ? plus + 1 : name, *end;
	unsigned long long offset = strtoull(number, &end, 16);

	if (layout == LAYOUT_PLAIN || strncmp(number, "0x", 2) != 0 || *end) {
		buffer_add(out, sample->object.data, sample->object.size);
		return;
	}
	offset &= ~7ULL;
	buffer_add(out, name, plus ? plus - name : 0);
	if (!plus || offset >= (layout == LAYOUT_PAIR ? PTHREAD_OBJECT_BYTES : 1))
		buffer_printf(out, "%s0x%llx", plus ? "+" : "", offset);
}
