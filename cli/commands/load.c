#include <sys/stat.h>

#include "analyzer/derive/derive.h"
#include "analyzer/store/query.h"
#include "cli/cache.h"
#include "cli/command.h"
#include "cli/database.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/overwrite.h"
#include "common/base/units.h"

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "the database; by default FILE.db, or percept.db for several" },
	{ "full", 0, NULL, "fill the large derived tables too, for use outside percept" },
	{ 0 },
};

static int check_output(const char *path, struct error *err)
{
	struct stat status;

	if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
		error_describe(err, false, "a database has to be a plain file, and %s is not one",
			       path);
		return error_remedy(err, -EINVAL, "Give -o a file's name.");
	}
	if (stat(path, &status) == 0 && status.st_size && !store_is_ours(path)) {
		error_describe(err, false, "%s exists, and is not one of percept's databases",
			       path);
		return error_remedy(err, -EEXIST, "Remove it, or give -o another name.");
	}
	return 0;
}

/* *fd is left open, for the database to take its permissions from. */
static int add_file(struct store *store, const char *path, bool is_cache, int *fd,
		    struct error *err)
{
	AUTO(mem) char *name = NULL;

	fd_cleanup(fd);
	*fd = input_open_file(path, &name, err);
	if (*fd < 0)
		return *fd;
	if (input_is_database(*fd)) {
		error_describe(err, false, "%s is a database already", name);
		return error_remedy(err, -EINVAL,
				    "Give it to any report as it is; to put recordings side by "
				    "side, load the recordings.");
	}

	AUTO(mem) char *key = is_cache ? cache_key(*fd) : NULL;
	int rc = input_load(store, *fd, name, err);

	return rc < 0 || !key ? rc : store_set_cache_key(store, key, err);
}

static int describe(struct store *store, const char *path, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(
		store,
		"SELECT iif((SELECT count(*) FROM recording) > 1, file || ': ', '') || text "
		"FROM warning JOIN recording USING (recording_id)",
		&query, err);
	int64_t threads = 0, switches = 0;

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		message_print("warning: %s", query_text(query, 0));
	if (rc == 0)
		rc = query_number(store, "SELECT count(*) FROM thread", &threads, err);
	if (rc == 0)
		rc = query_number(
			store,
			"SELECT total(count / iif(name = 'perf_switch', 2, 1)) FROM event_count "
			"WHERE name IN ('sched_switch', 'perf_switch')",
			&switches, err);
	if (rc == 0)
		message_print("%s: %s switches, %s threads", path, units_count(switches).text,
			      units_count(threads).text);
	return rc;
}

static int run(const struct args *args, struct error *err)
{
	size_t count = MAX(args->operands.count, 1);
	const char *first = args_operand(args, 0, DEFAULT_RECORDING),
		   *given = args_value(args, "output");
	bool is_one_file = count == 1 && strcmp(first, "-") != 0;
	AUTO(mem) char *cache = is_one_file ? mem_printf("%s.db", first) : mem_string("percept.db");
	const char *path = given ? given : cache;
	AUTO(outfile) struct outfile *file = NULL;
	AUTO(store) struct store *store = NULL;
	AUTO(fd) int fd = -1;
	int rc = check_output(path, err);

	for (size_t i = 0; i < count && rc == 0; i++)
		rc = overwrite_check_trace(args_operand(args, i, first), path, err);
	if (rc == 0)
		rc = outfile_open(path, &file, err);
	if (rc == 0)
		rc = database_create(file, &store, err);
	for (size_t i = 0; i < count && rc == 0; i++)
		rc = add_file(store, args_operand(args, i, first),
			      is_one_file && strcmp(path, cache) == 0, &fd, err);
	if (rc < 0)
		return rc;
	input_show_passes(store);
	rc = derive_all(store, args_has(args, "full"), err);
	if (rc == 0)
		rc = describe(store, path, err);
	store_free(MOVE(store));
	return rc < 0 ? rc : database_commit(file, is_one_file ? fd : -1, err);
}

const struct command load_command = {
	.name = "load",
	.group = GROUP_DATA,
	.summary = "build the SQLite database",
	.usage = "[FILE...] [-o DB] [--full]",
	.description =
		"Loads recordings or other tools' traces into a database that the plain sqlite3 "
		"shell can query. Several go side by side, each under its recording_id. Reports "
		"load on demand, so they do not need this.",
	.examples = "# a database for other tools\npercept load build.dat -o build.db --full\n"
		    "# two machines side by side\npercept load a.dat b.dat -o all.db",
	.options = { options },
	.max_operands = SIZE_MAX,
	.run = run,
};
