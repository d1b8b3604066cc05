#include "common/base/interner.h"

void interner_cleanup(struct interner *interner)
{
	ARRAY_EACH(text, interner->texts)
		free((char *)text->data);
	free(interner->texts.items);
	idmap_cleanup(&interner->numbers);
	*interner = (struct interner){ 0 };
}

static uint64_t hash_of(struct slice text)
{
	uint64_t hash = text.size;

	for (size_t at = 0; at < text.size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		if (text.size - at >= sizeof(word))
			memcpy(&word, text.data + at, sizeof(word));
		else
			memcpy(&word, text.data + at, text.size - at);
		hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	return hash;
}

uint32_t interner_add(struct interner *interner, struct slice text)
{
	uint64_t hash = hash_of(text);

	for (uint32_t number; (number = idmap_get(&interner->numbers, hash)); hash++) {
		struct slice known = interner->texts.items[number - 1];

		if (known.size == text.size &&
		    (!text.size || memcmp(known.data, text.data, text.size) == 0))
			return number;
	}
	*ARRAY_PUSH(interner->texts) =
		(struct slice){ mem_copy(text.size ? text.data : "", text.size), text.size };
	idmap_put(&interner->numbers, hash, interner->texts.count);
	return interner->texts.count;
}
