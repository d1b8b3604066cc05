#include "analyzer/analysis/blame/sheet.h"

int sheet_begin(struct sheet *sheet, struct blame *blame, const struct survey *survey,
		struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;

	blame->buckets = buckets_even(focus->wall_start_ts, focus->wall_end_ts, BLAME_BUCKETS);
	sheet->survey = survey;
	sheet->focus = focus;
	sheet->blame = blame;
	sheet->now = focus->wall_start_ts;
	sheet->bucket_end_ts = buckets_start(&blame->buckets, 1);
	sheet->last_charges = mem_new(focus->utid_limit, sizeof(*sheet->last_charges));
	return occupancy_begin(&sheet->occupancy, store, focus, err);
}

void sheet_cleanup(struct sheet *sheet)
{
	occupancy_cleanup(&sheet->occupancy);
	idmap_cleanup(&sheet->charge_numbers);
	free(sheet->last_charges);
}

struct charge *sheet_find_charge(struct sheet *sheet, struct cause cause)
{
	struct blame *blame = sheet->blame;
	uint64_t key =
		((uint64_t)cause.other * sheet->focus->utid_limit + cause.utid) * KIND_COUNT +
		cause.kind;
	uint32_t number = idmap_get(&sheet->charge_numbers, key);

	if (!number) {
		*ARRAY_PUSH(blame->charges) =
			(struct charge){ cause, sheet->bucket, .first_ts = sheet->now };
		idmap_put(&sheet->charge_numbers, key, number = blame->charges.count);
	}
	sheet->last_charges[cause.utid] = number;
	return &blame->charges.items[number - 1];
}

void sheet_next_bucket(struct sheet *sheet)
{
	idmap_cleanup(&sheet->charge_numbers);
	sheet->bucket++;
	sheet->bucket_end_ts = buckets_start(&sheet->blame->buckets, sheet->bucket + 1);
}
