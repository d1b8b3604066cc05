#include "analyzer/ingest/perfetto/sorter.h"

#include "tests/unit/common/bytes.h"

#define ENTRIES 5000

/* An entry's bytes are its number, and then a filler whose length follows from that. */
static size_t size_of(uint32_t number)
{
	return sizeof(number) + number % 50;
}

static void add_entries(struct sorter *sorter)
{
	uint64_t seed = 1;

	for (uint32_t number = 0; number < ENTRIES; number++) {
		char bytes[64];

		memset(bytes, (char)number, sizeof(bytes));
		memcpy(bytes, &number, sizeof(number));
		sorter_add(sorter, &(struct sorter_entry){ (int64_t)random_below(&seed, 100),
							   (int16_t)random_below(&seed, 3),
							   (uint8_t)random_below(&seed, 2),
							   { bytes, size_of(number) } });
	}
}

static void expect_order(size_t batch_bytes)
{
	struct sorter *sorter = sorter_new(batch_bytes);
	struct sorter_entry entry;
	struct error err;
	int64_t last = -1, count = 0, faults = 0;
	int rc;

	add_entries(sorter);
	for (; (rc = sorter_next(sorter, &entry, &err)) > 0; count++) {
		uint32_t number;

		memcpy(&number, entry.bytes.data, sizeof(number));
		int64_t rank = ((entry.ts * 3 + entry.cpu) * 2 + entry.form) * ENTRIES + number;

		faults += rank <= last || entry.bytes.size != size_of(number);
		for (size_t i = sizeof(number); i < entry.bytes.size; i++)
			faults += entry.bytes.data[i] != (char)number;
		last = rank;
	}
	ASSERT_INT(rc, 0);
	ASSERT_INT(count, ENTRIES);
	ASSERT_INT(faults, 0);
	sorter_free(sorter);
}

static void entries_go_by_time_cpu_form_and_order_of_adding(void)
{
	expect_order(SORTER_BATCH_BYTES);
}

static void so_they_do_from_many_batches_in_a_file(void)
{
	expect_order(20000);
	expect_order(1);
}

SUITE("perfetto_sorter", TEST(entries_go_by_time_cpu_form_and_order_of_adding),
      TEST(so_they_do_from_many_batches_in_a_file));
