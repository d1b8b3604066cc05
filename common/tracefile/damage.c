#include "common/tracefile/damage.h"

#include "common/base/units.h"
#include "common/tracefile/reader.h"

/* A page begins with a time, and then a long that has the length of its data and this flag. */
#define PAGE_LENGTH_AT 8
#define PAGE_MISSED_EVENTS (1ULL << 31)

void damage_add_loss_page(const struct tracefile *file, struct buffer *out)
{
	char *page = buffer_reserve(out, file->page_size);

	memset(page, 0, file->page_size);
	store_number(page + PAGE_LENGTH_AT, PAGE_MISSED_EVENTS, file->long_size == 4 ? 4 : 8,
		     file->big_endian);
	buffer_commit(out, file->page_size);
}

char *damage_describe(const struct damage *damage)
{
	AUTO(mem)
	char *when = damage->sound_ns ? mem_printf(", after its first %s",
						   units_duration(damage->sound_ns).text)
				      : mem_string("");

	return mem_printf("The recording was damaged in %s place%s%s, and %s had to be left out. "
			  "The table gap shows where events are missing; names, arguments and exit "
			  "statuses may be missing too.",
			  units_count((int64_t)damage->places).text, damage->places == 1 ? "" : "s",
			  when, units_size((int64_t)damage->bytes).text);
}
