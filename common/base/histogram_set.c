/*
 * Only one part of the set is in memory at a time, at first the first. A value for another part is
 * appended to that part's log, which also spares a miss of the CPU's caches for each value.
 */
#include "common/base/histogram_set.h"

#include "common/base/spill.h"

#define PART_BITS 11
#define PART_SIZE (1U << PART_BITS)
#define LOG_BUDGET_BYTES (2 << 20)
/* A word of a log is 0, or an index and a value plus 1. A larger value follows in two more. */
#define WORD_BITS 32
#define LONG_VALUE ((1U << (WORD_BITS - PART_BITS)) - 1)
#define RECORD_WORDS (SPILL_RECORD_BYTES / sizeof(uint32_t))
#define LONG_WORDS 3

struct log {
	struct spill_list list;
	uint32_t *next, *end; /* in its last record */
};

struct histogram_set {
	size_t part, part_count;
	struct histogram *histograms; /* of that part */
	size_t held;
	struct log *logs;
	struct spill *spill; /* NULL if there is one part */
};

struct histogram_set *histogram_set_new(size_t count)
{
	struct histogram_set *set = mem_new_apart(1, sizeof(*set));

	set->part_count = howmany(count, PART_SIZE);
	set->held = MIN(count, PART_SIZE);
	set->histograms = mem_new_apart(set->held, sizeof(*set->histograms));
	set->logs = mem_new_apart(set->part_count, sizeof(*set->logs));
	if (set->part_count > 1)
		set->spill = spill_new(LOG_BUDGET_BYTES, set->part_count);
	return set;
}

static void empty_part(struct histogram_set *set)
{
	for (size_t i = 0; i < set->held; i++)
		histogram_cleanup(&set->histograms[i]);
}

void histogram_set_free(struct histogram_set *set)
{
	if (!set)
		return;
	empty_part(set);
	for (size_t part = 0; part < set->part_count; part++)
		spill_list_cleanup(&set->logs[part].list);
	spill_free(set->spill);
	free(set->histograms);
	free(set->logs);
	free(set);
}

void histogram_set_add(struct histogram_set *set, size_t index, int64_t value)
{
	if (index < PART_SIZE) {
		histogram_add(&set->histograms[index], value);
		return;
	}

	struct log *log = &set->logs[index / PART_SIZE];
	bool is_long = value >= LONG_VALUE - 1;

	if (log->end - log->next < (is_long ? LONG_WORDS : 1)) {
		log->next = memset(spill_append(set->spill, &log->list), 0, SPILL_RECORD_BYTES);
		log->end = log->next + RECORD_WORDS;
	}
	*log->next++ =
		(is_long ? LONG_VALUE : (uint32_t)value + 1) << PART_BITS | index % PART_SIZE;
	if (is_long) {
		memcpy(log->next, &value, sizeof(value));
		log->next += LONG_WORDS - 1;
	}
}

static void add_words(struct histogram_set *set, const uint32_t *word, const uint32_t *end)
{
	for (; word < end; word++) {
		struct histogram *histogram = &set->histograms[*word % PART_SIZE];
		int64_t value = (int64_t)(*word >> PART_BITS) - 1;

		if (value == LONG_VALUE - 1) {
			memcpy(&value, word + 1, sizeof(value));
			word += LONG_WORDS - 1;
		}
		if (value >= 0)
			histogram_add(histogram, value);
	}
}

static void read_part(struct histogram_set *set, size_t part)
{
	const struct spill_list *list = &set->logs[part].list;
	AUTO(mem) void *buffer = NULL;

	empty_part(set);
	set->part = part;
	for (size_t block = 0, count; block < spill_block_count(list); block++) {
		const uint32_t *words = spill_read(set->spill, list, block, &buffer, &count);

		add_words(set, words, words + count * RECORD_WORDS);
	}
}

struct histogram histogram_set_take(struct histogram_set *set, size_t index)
{
	if (index / PART_SIZE != set->part)
		read_part(set, index / PART_SIZE);

	struct histogram taken = set->histograms[index % PART_SIZE];

	set->histograms[index % PART_SIZE] = (struct histogram){ 0 };
	return taken;
}

int histogram_set_check(const struct histogram_set *set, struct error *err)
{
	return set->spill ? spill_check(set->spill, err) : 0;
}
