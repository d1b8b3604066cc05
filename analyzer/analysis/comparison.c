#include "analyzer/analysis/comparison.h"

#include <math.h>

#include "analyzer/analysis/tables.h"
#include "analyzer/derive/derive.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"

#define HASH_START 0xcbf29ce484222325ULL

/* FNV-1a, with the NUL. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3ULL;
	while (*text++);
	return hash;
}

static struct difference *find(struct differences *differences, uint64_t key, const char *name,
			       const char *detail)
{
	uint32_t number = idmap_get(&differences->numbers, key);

	if (number)
		return &differences->list.items[number - 1];
	idmap_put(&differences->numbers, key, differences->list.count + 1);

	struct difference *difference = ARRAY_PUSH(differences->list);

	difference->name = mem_string(name);
	difference->detail = mem_string(detail);
	return difference;
}

/* The query gives a name, a detail, a time and a count. */
static int add_sums(struct differences *differences, enum side side, struct store *store,
		    int64_t recording_id, const char *path, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, recording_id, embedded_text(path), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		const char *name = query_text(query, 0), *detail = query_text(query, 1);
		struct difference *difference = find(
			differences, hash_text(hash_text(HASH_START, name), detail), name, detail);

		difference->ns[side] += query_real(query, 2);
		difference->count[side] += query_real(query, 3);
	}
	return rc;
}

/* "/tmp/ccAbC123.s" and "/tmp/ccXyZ789.s" are both "/tmp/.s", and "/tmp/tmp.x1/a.c" is "/tmp//a.c".
 */
static uint64_t hash_command(uint64_t hash, const char *command)
{
	AUTO(mem) char *plain = mem_string(command);

	for (char *at = plain; (at = strstr(at, "/tmp/"));) {
		at += strlen("/tmp/");

		size_t size = strcspn(at, "/ ");
		const char *dot = at[size] == '/' ? NULL : memrchr(at, '.', size);
		const char *rest = dot && at + size - dot <= 4 ? dot : at + size;

		memmove(at, rest, strlen(rest) + 1);
	}
	return hash_text(hash, plain);
}

static int add_processes(struct differences *differences, enum side side, struct store *store,
			 int64_t recording_id, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(idmap) struct idmap numbers = { 0 };
	AUTO(array) ARRAY(uint64_t) lineages = { 0 };
	int rc = query_open_for(store, recording_id,
				embedded_text("schema/queries/compare_processes.sql"), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint32_t parent = idmap_get(&numbers, query_integer(query, 1));
		uint64_t lineage =
			parent && lineages.items ? lineages.items[parent - 1] : HASH_START;
		/* The two commands are each other's counterparts, whatever their arguments. */
		uint64_t key = query_integer(query, 8)
				       ? HASH_START
				       : hash_command(lineage, query_text(query, 3));
		struct difference *difference =
			find(differences, key, query_text(query, 4), query_text(query, 5));

		difference->ns[side] += query_real(query, 6);
		difference->cpu_ns[side] += query_real(query, 7);
		difference->count[side]++;
		difference->place = hash_text(lineage, query_text(query, 2));
		*ARRAY_PUSH(lineages) = difference->place;
		idmap_put(&numbers, query_integer(query, 0), lineages.count);
	}
	return rc;
}

static int add_details(struct comparison *comparison, enum side side, struct store *store,
		       int64_t recording_id, struct error *err)
{
	static const char *const paths[] = {
		[ASPECT_BUCKET] = "schema/queries/compare_buckets.sql",
		[ASPECT_PROGRAM] = "schema/queries/compare_programs.sql",
		[ASPECT_PATH] = "schema/queries/compare_path.sql",
	};
	int rc = 0;

	for (size_t aspect = 0; aspect < LENGTH_OF(paths) && rc == 0; aspect++)
		rc = add_sums(&comparison->aspects[aspect], side, store, recording_id,
			      paths[aspect], err);
	if (rc == 0)
		rc = function_changes_add(&comparison->functions, side, store, recording_id, err);
	return rc < 0 ? rc
		      : add_processes(&comparison->aspects[ASPECT_PROCESS], side, store,
				      recording_id, err);
}

int comparison_add(struct comparison *comparison, enum side side, struct store *store, bool details,
		   struct error *err)
{
	AUTO(query) struct query *recordings = NULL, *warnings = NULL;
	int rc = derive_now(store,
			    details ? DERIVATIONS(&focus_derivation, &summary_derivation,
						  &concurrency_derivation, &findings_derivation,
						  &path_derivation, &code_derivation)
				    : DERIVATIONS(&focus_derivation, &summary_derivation,
						  &concurrency_derivation),
			    err);

	if (rc == 0)
		rc = query_open(store,
				"SELECT file || ': ' || text FROM warning JOIN focus USING "
				"(recording_id) JOIN recording USING (recording_id)",
				&warnings, err);
	while (rc >= 0 && (rc = query_next(warnings, err)) > 0)
		*ARRAY_PUSH(comparison->warnings) = mem_string(query_text(warnings, 0));
	if (rc == 0)
		rc = query_open(store, "SELECT recording_id FROM focus", &recordings, err);
	while (rc >= 0 && (rc = query_next(recordings, err)) > 0) {
		struct run *run = ARRAY_PUSH(comparison->runs[side]);

		rc = metrics_read(store, query_integer(recordings, 0), run, err);
		if (rc == 0 && comparison->needs_findings)
			rc = metrics_read_findings(store, query_integer(recordings, 0), run, err);
		if (rc == 0 && details)
			rc = add_details(comparison, side, store, query_integer(recordings, 0),
					 err);
	}
	return rc;
}

static bool is_unmatched(const struct difference *difference)
{
	return !difference->count[SIDE_OLD] || !difference->count[SIDE_NEW];
}

size_t comparison_pair_changed(struct difference *means, size_t count)
{
	AUTO(idmap) struct idmap numbers = { 0 };
	AUTO(array) ARRAY(struct difference) sums = { 0 };
	size_t kept = 0;

	for (const struct difference *one = means; one < means + count; one++) {
		if (!is_unmatched(one))
			continue;
		if (!idmap_get(&numbers, one->place)) {
			(void)ARRAY_PUSH(sums);
			idmap_put(&numbers, one->place, sums.count);
		}

		struct difference *sum = &sums.items[idmap_get(&numbers, one->place) - 1];

		sum->name = one->name;
		sum->detail = one->detail;
		for (int side = 0; side < SIDES; side++) {
			sum->ns[side] += one->ns[side];
			sum->cpu_ns[side] += one->cpu_ns[side];
			sum->count[side] += one->count[side];
		}
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t number = is_unmatched(&means[i]) ? idmap_get(&numbers, means[i].place) : 0;
		struct difference *sum = number && sums.items ? &sums.items[number - 1] : NULL;

		if (!sum || lround(100 * sum->count[SIDE_OLD]) != 100 ||
		    lround(100 * sum->count[SIDE_NEW]) != 100)
			means[kept++] = means[i];
		else if (sum->name == means[i].name)
			means[kept++] = *sum;
	}
	return kept;
}

void comparison_cleanup(struct comparison *comparison)
{
	for (int side = 0; side < SIDES; side++)
		free(comparison->runs[side].items);
	for (int aspect = 0; aspect < ASPECTS; aspect++) {
		ARRAY_EACH(difference, comparison->aspects[aspect].list) {
			free(difference->name);
			free(difference->detail);
		}
		free(comparison->aspects[aspect].list.items);
		idmap_cleanup(&comparison->aspects[aspect].numbers);
	}
	function_changes_cleanup(&comparison->functions);
	ARRAY_EACH(warning, comparison->warnings)
		free(*warning);
	free(comparison->warnings.items);
}
