#include "analyzer/analysis/blame/pass.h"

int blame_pass_begin(struct blame_pass *pass, struct blame *blame, const struct survey *survey,
		     struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;

	blame->buckets = survey_buckets(survey);
	blame->team_peaks = mem_new_apart(survey->role_count + 1, sizeof(*blame->team_peaks));
	blame->team_has_broker =
		mem_new_apart(survey->role_count + 1, sizeof(*blame->team_has_broker));
	blame->team_lockers = mem_new_apart(survey->role_count + 1, sizeof(*blame->team_lockers));
	pass->survey = survey;
	pass->focus = focus;
	pass->blame = blame;
	pass->now = focus->wall_start_ts;
	pass->bucket_end_ts = buckets_start(&blame->buckets, 1);
	pass->last_charges = mem_new_apart(focus->utid_limit, sizeof(*pass->last_charges));
	code_pass_begin(&pass->code, survey, blame);
	return occupancy_begin_with_quotas(&pass->occupancy, store, focus, err);
}

void blame_pass_cleanup(struct blame_pass *pass)
{
	occupancy_cleanup(&pass->occupancy);
	code_pass_cleanup(&pass->code);
	idmap_cleanup(&pass->charge_numbers);
	free(pass->last_charges);
}

struct charge *blame_pass_find_charge(struct blame_pass *pass, uint32_t kind, uint32_t utid,
				      uint32_t other)
{
	const struct cause cause = { kind, utid, other };
	struct blame *blame = pass->blame;
	uint64_t key = ((uint64_t)cause.other * pass->focus->utid_limit + cause.utid) * KIND_COUNT +
		       cause.kind;
	uint32_t number = idmap_get(&pass->charge_numbers, key);

	if (!number) {
		*ARRAY_PUSH(blame->charges) =
			(struct charge){ cause, pass->bucket, .first_ts = pass->now };
		idmap_put(&pass->charge_numbers, key, number = blame->charges.count);
	}
	pass->last_charges[cause.utid] = number;
	return &blame->charges.items[number - 1];
}

void blame_pass_skip_to(struct blame_pass *pass, size_t bucket)
{
	pass->bucket = bucket;
	pass->now = buckets_start(&pass->blame->buckets, bucket);
	pass->bucket_end_ts = buckets_start(&pass->blame->buckets, bucket + 1);
}

void blame_pass_next_bucket(struct blame_pass *pass)
{
	idmap_cleanup(&pass->charge_numbers);
	if (++pass->bucket < BLAME_BUCKETS)
		memcpy(pass->blame->ledger_before[pass->bucket], pass->blame->ledger,
		       sizeof(pass->blame->ledger));
	pass->bucket_end_ts = buckets_start(&pass->blame->buckets, pass->bucket + 1);
}
