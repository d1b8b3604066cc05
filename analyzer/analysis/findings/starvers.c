#include "analyzer/analysis/findings/starvers.h"

#include "analyzer/analysis/findings/names.h"

#define PROGRAMS_NAMED 3
/* After the first, a program is named from this part of the whole. */
#define NAMED_PARTS 10

/* The namesakes of `utid`, which is the one that held CPUs longest. */
struct starver {
	uint32_t utid, threads;
	int64_t ns;
};

typedef ARRAY(struct starver) starver_list;

static int by_falling_time(const void *left, const void *right)
{
	const struct starver *a = left, *b = right;

	return COMPARE(b->ns, a->ns) ?: COMPARE(a->utid, b->utid);
}

/* Yields the sum, which has the time of unknown threads too. */
static int64_t list_starvers(const struct diagnosis *diagnosis, const struct finding *finding,
			     starver_list *out)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(mem) int64_t *held_ns = mem_new(survey->focus->utid_limit, sizeof(*held_ns));
	AUTO(mem) struct starver *names = mem_new(survey->name_count + 1, sizeof(*names));
	int64_t total_ns = 0;

	if (diagnosis->blame.pools) {
		ARRAY_EACH(
			holder,
			diagnosis->blame.pools[survey->threads[finding->cause.utid].role].starvers)
			held_ns[holder->utid] += holder->held_ns;
	} else {
		ARRAY_EACH(charge, finding->charges)
			if ((*charge)->cause.kind == KIND_STARVED)
				held_ns[(*charge)->cause.other] += (*charge)->own_ns;
	}
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		struct starver *name = &names[survey->threads[utid].name_id];

		total_ns += held_ns[utid];
		if (!utid || !held_ns[utid])
			continue;
		name->ns += held_ns[utid];
		name->utid =
			!name->threads++ || held_ns[utid] > held_ns[name->utid] ? utid : name->utid;
	}
	for (uint32_t id = 0; id <= survey->name_count; id++)
		if (names[id].ns)
			*ARRAY_PUSH(*out) = names[id];
	ARRAY_SORT(*out, by_falling_time);
	return total_ns;
}

uint32_t starvers_find_worst(const struct diagnosis *diagnosis, const struct finding *finding)
{
	AUTO(array) starver_list starvers = { 0 };

	list_starvers(diagnosis, finding, &starvers);
	return starvers.count ? starvers.items->utid : 0;
}

static int add_starver(struct buffer *text, const struct survey *survey, struct store *store,
		       const struct starver *starver, struct error *err)
{
	AUTO(name) struct name name = { 0 };
	int rc = name_read(&name, survey, store, starver->utid, err);

	if (rc == 0 && starver->threads > 1)
		buffer_printf(text, "%u \"%s\" %s", starver->threads, name.role,
			      name.is_main ? "processes" : "threads");
	else if (rc == 0)
		buffer_add_text(text, name.title);
	return rc;
}

int starvers_describe(const struct diagnosis *diagnosis, const struct finding *finding,
		      struct store *store, char **out, struct error *err)
{
	AUTO(array) starver_list starvers = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	int64_t total_ns = list_starvers(diagnosis, finding, &starvers), left_ns = total_ns;
	size_t named = 0;

	ARRAY_EACH(starver, starvers) {
		if (named == PROGRAMS_NAMED || (named && starver->ns * NAMED_PARTS < total_ns))
			break;
		buffer_add_text(&text, named ? ", " : "");

		int rc = add_starver(&text, &diagnosis->survey, store, starver, err);

		if (rc < 0)
			return rc;
		buffer_printf(&text, named++ ? " %.0f%%" : " had %.0f%% of that",
			      100 * (double)starver->ns / (double)total_ns);
		left_ns -= starver->ns;
	}
	if (!named)
		buffer_add_text(&text, "it is not known which");
	else if (named < starvers.count && left_ns * NAMED_PARTS >= total_ns)
		buffer_printf(&text, ", and %zu other program%s the rest", starvers.count - named,
			      starvers.count - named > 1 ? "s" : "");
	if (diagnosis->blame.pools) {
		const struct pool *pool =
			&diagnosis->blame
				 .pools[diagnosis->survey.threads[finding->cause.utid].role];

		buffer_printf(&text, ". Its queue delay: p99 %s, max %s",
			      units_duration(pool->delay_p99_ns).text,
			      units_duration(pool->delay_max_ns).text);
	}
	*out = buffer_take(&text);
	return 0;
}
