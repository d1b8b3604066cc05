#include "common/base/interner.h"

#include "common/base/hash.h"

void interner_cleanup(struct interner *interner)
{
	ARRAY_EACH(text, interner->texts)
		free((char *)text->data);
	free(interner->texts.items);
	idmap_cleanup(&interner->numbers);
	*interner = (struct interner){ 0 };
}

uint32_t interner_add(struct interner *interner, struct slice text)
{
	uint64_t hash = hash_words(text.data, text.size);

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
