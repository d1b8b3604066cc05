/* Finds the threads that a user's WHO names. */
#include <fnmatch.h>

#include "analyzer/derive/cgroup_match.h"
#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

#define THREAD_SELECTOR "thread:"

enum search_area {
	IN_SCOPE,
	ANYWHERE,
	IN_ARGUMENTS, /* of the scope */
	IN_POOLS,     /* its threads' names but for their numbers, as findings give them */
};

struct search {
	struct store *store;
	const struct focus *focus;
	const char *who;
	int64_t number; /* or -1 */
	enum search_area area;
	bool *processes; /* by upid */
	uint32_t *parents;
	bool found;
};

static bool text_matches(const struct search *search, const char *text)
{
	return *text && (strcmp(search->who, text) == 0 || fnmatch(search->who, text, 0) == 0);
}

/* As a script or a source file is named, with or without its folder. */
static bool has_argument(const struct search *search, const char *cmdline)
{
	AUTO(mem) char *words = mem_string(cmdline);

	for (char *rest = words, *word; search->number < 0 && (word = strsep(&rest, " "));)
		if (text_matches(search, word) || text_matches(search, basename(word)))
			return true;
	return false;
}

static int match_processes(struct search *search, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	uint64_t limit = search->focus->upid_limit;
	int rc = query_open_for(search->store, search->focus->recording_id,
				"SELECT upid, parent_upid, in_scope, pid, name, program, cmdline, "
				"label FROM process WHERE recording_id = :recording_id",
				&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t upid = query_integer(query, 0), parent = query_integer(query, 1);
		bool matches =
			!query_is_null(query, 3) && query_integer(query, 3) == search->number;

		if (upid >= limit || parent >= limit)
			continue;
		search->parents[upid] = parent;
		for (int column = 4; column < 8 && !matches; column++)
			matches = text_matches(search, query_text(query, column));
		matches |=
			search->area == IN_ARGUMENTS && has_argument(search, query_text(query, 6));
		if (matches && (search->area == ANYWHERE || query_integer(query, 2)))
			search->found = search->processes[upid] = true;
	}
	return rc;
}

static int match_threads(struct search *search, bool *matched, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(
		search->store, search->focus->recording_id,
		"SELECT utid, in_scope, tid, name, rtrim(name, '0123456789-_#/:. ') FROM thread "
		"WHERE recording_id = :recording_id",
		&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t utid = query_integer(query, 0);

		if (utid < search->focus->utid_limit &&
		    (search->area == ANYWHERE || query_integer(query, 1)) &&
		    (query_integer(query, 2) == search->number ||
		     text_matches(search, query_text(query, search->area == IN_POOLS ? 4 : 3))))
			search->found = matched[utid] = true;
	}
	return rc;
}

static void add_descendants(struct search *search)
{
	AUTO(mem) bool *is_visited = mem_new(search->focus->upid_limit, sizeof(bool));
	AUTO(array) ARRAY(uint32_t) ancestors = { 0 };

	for (uint32_t upid = 1; upid < search->focus->upid_limit; upid++) {
		uint32_t at = upid;

		for (; at && !is_visited[at] && !search->processes[at]; at = search->parents[at]) {
			is_visited[at] = true;
			*ARRAY_PUSH(ancestors) = at;
		}
		while (ancestors.count)
			search->processes[ancestors.items[--ancestors.count]] =
				at && search->processes[at];
	}
}

static int explain_no_match(const struct search *search, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer present = { 0 };
	int rc = query_open_for(
		search->store, search->focus->recording_id,
		"SELECT program, min(coalesce(pid, tid)), count(*) FROM process p "
		"JOIN thread ON utid = main_utid WHERE p.recording_id = :recording_id "
		"AND p.in_scope AND program IS NOT NULL GROUP BY 1 "
		"ORDER BY min(is_kernel), 3 DESC, 2 DESC LIMIT 12",
		&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		buffer_printf(&present, "%s%.40s (%s%s)", present.size ? ", " : "",
			      query_text(query, 0), query_text(query, 1),
			      query_integer(query, 2) > 1 ? " and others" : "");
	if (rc < 0)
		return rc;
	error_describe(err, false, "no process or thread matches \"%s\"", search->who);
	return error_remedy(err, -ENOENT,
			    "Give a pid, a tid, a name, or a glob on the command line such as "
			    "'*main.c*'. The scope has: %s.",
			    present.size ? present.data : "nothing");
}

int focus_match(struct store *store, const struct focus *focus, const char *who, bool descendants,
		bool *matched, struct error *err)
{
	if (slice_starts_with(slice_of(who), CGROUP_SELECTOR))
		return cgroup_match(store, focus, who + strlen(CGROUP_SELECTOR), matched, err);

	/* A main thread's id is its process's too. */
	bool is_thread = slice_starts_with(slice_of(who), THREAD_SELECTOR);
	const char *digits = is_thread ? who + strlen(THREAD_SELECTOR) : who;
	AUTO(mem) bool *processes = mem_new(focus->upid_limit, sizeof(bool));
	AUTO(mem) uint32_t *parents = mem_new(focus->upid_limit, sizeof(uint32_t));
	bool is_number = *digits && !digits[strspn(digits, "0123456789")];
	struct search search = { store,
				 focus,
				 who,
				 is_number ? strtoll(digits, NULL, 10) : -1,
				 focus->has_all ? ANYWHERE : IN_SCOPE,
				 processes,
				 parents,
				 false };

	/* Each area is searched only if nothing in those before it matches. */
	for (; !search.found && search.area <= IN_POOLS; search.area++) {
		int rc = is_thread && is_number ? 0 : match_processes(&search, err);

		if (rc == 0)
			rc = match_threads(&search, matched, err);
		if (rc < 0)
			return rc;
	}
	if (!search.found)
		return explain_no_match(&search, err);
	if (descendants)
		add_descendants(&search);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		matched[utid] |= focus->threads[utid].upid && processes[focus->threads[utid].upid];
	return 0;
}
