#include "common/callspec/allocator.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/cleanup.h"
#include "common/base/mem.h"
#include "common/callspec/signature.h"

/* No kind has more than three arguments of its own. */
#define MAX_SKIPPED (SIGNATURE_MAX_ARGS - 3)

static const struct {
	const char *name;
	struct allocator allocator;
} kinds[] = {
	{ "free", { .freed = 1 } },
	{ "free_sized", { .freed = 1 } },
	{ "free_aligned_sized", { .freed = 1 } },
	{ "malloc", { .size = 1 } },
	{ "calloc", { .count = 1, .size = 2 } },
	{ "realloc", { .freed = 1, .size = 2 } },
	{ "reallocarray", { .freed = 1, .count = 2, .size = 3 } },
	{ "aligned_alloc", { .size = 2, .is_aligned = true } },
	{ "memalign", { .size = 2, .is_aligned = true } },
	{ "posix_memalign", { .out = 1, .size = 3, .is_aligned = true } },
	{ "valloc", { .size = 1, .is_aligned = true } },
	{ "pvalloc", { .size = 1, .is_aligned = true } },
};

const char *allocator_kind(size_t index)
{
	return index < LENGTH_OF(kinds) ? kinds[index].name : NULL;
}

static unsigned shifted(unsigned argument, unsigned skipped)
{
	return argument ? argument + skipped : 0;
}

int allocator_parse(const char *kind, struct allocator *out, struct error *err)
{
	struct slice name = { kind, strcspn(kind, "+") };
	const char *rest = kind + name.size;
	bool skips = rest[0] && rest[1] >= '0' && rest[1] <= '0' + MAX_SKIPPED && !rest[2];
	unsigned skipped = skips ? rest[1] - '0' : 0;

	for (size_t i = 0; i < LENGTH_OF(kinds) && (skips || !*rest); i++) {
		const struct allocator *plain = &kinds[i].allocator;

		if (!slice_equals(name, kinds[i].name))
			continue;
		*out = (struct allocator){ shifted(plain->freed, skipped),
					   shifted(plain->size, skipped),
					   shifted(plain->count, skipped),
					   shifted(plain->out, skipped), plain->is_aligned };
		return 0;
	}
	error_describe(err, true, "'%s' is no kind of allocator", kind);
	return error_remedy(
		err, -EINVAL,
		"Use malloc, calloc, realloc, reallocarray, memalign, posix_memalign or "
		"free. Add +1 to +%d if that many other arguments come first.",
		MAX_SKIPPED);
}

char *allocator_signature(const struct allocator *allocator)
{
	struct buffer text = { 0 };

	for (unsigned i = 0; i < MAX(allocator->freed, allocator->size); i++)
		buffer_add_text(&text, i ? ",ulong" : "(ulong");
	buffer_add_text(&text, "):ulong");
	return buffer_take(&text);
}

char *allocator_condition(const struct allocator *allocator, int64_t min_bytes)
{
	struct buffer text = { 0 };
	/* The kernel cannot multiply. One factor of a product is at least its root. */
	int64_t least = allocator->count ? (int64_t)sqrt((double)min_bytes) : min_bytes;

	/* A small aligned block may be cut from a large malloc, which must be seen to be nested. */
	if (allocator->is_aligned || (allocator->size && !min_bytes))
		return mem_string("");
	if (allocator->freed)
		buffer_printf(&text, "arg%u != 0", allocator->freed);
	if (allocator->count)
		buffer_printf(&text, "%sarg%u >= %" PRId64, text.size ? " || " : "",
			      allocator->count, least);
	if (allocator->size)
		buffer_printf(&text, "%sarg%u >= %" PRId64, text.size ? " || " : "",
			      allocator->size, least);
	return buffer_take(&text);
}
