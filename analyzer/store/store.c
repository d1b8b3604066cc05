#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include "analyzer/store/internal.h"
#include "analyzer/store/query.h"
#include "analyzer/store/row_source.h"
#include "analyzer/store/vfs.h"
#include "common/base/cursor.h"
#include "common/base/workers.h"

/* "prcp" */
#define APPLICATION_ID 0x70726370
#define APPLICATION_ID_OFFSET 68
/* A writer is filling tables, which takes minutes in a large recording, and then we have them. */
#define WAIT_FOR_WRITER_MS (15 * 60 * 1000)
/* A reader may be held up for good, as by a pager, and temporary tables will do for us. */
#define WAIT_FOR_READERS_MS 3000
#define WAIT_STEP_MS 5
/* A writer of many rows lets go only for moments, and has the lock again before a sleeper wakes. */
#define LOCK_TRIES 500
#define MAX_VALUE_BYTES (256 << 20)

bool store_detect(struct slice head)
{
	return head.size >= 16 && memcmp(head.data, "SQLite format 3", 16) == 0;
}

bool store_is_ours(const char *path)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	char id[4];

	return pread(fd, id, sizeof(id), APPLICATION_ID_OFFSET) == sizeof(id) &&
	       load_u32(id, true) == APPLICATION_ID;
}

/* After a commit has failed, only the database's own file knows the cause. */
static int last_errno(const struct store *store)
{
	int cause = 0;

	sqlite3_file_control(store->db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	return cause ?: sqlite3_system_errno(store->db);
}

static int describe_error(const struct store *store, struct error *err)
{
	int code = sqlite3_errcode(store->db);
	int cause = code == SQLITE_IOERR ? last_errno(store) : 0;
	const char *text = cause ? strerror(cause) : sqlite3_errmsg(store->db);

	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
		error_describe(err, false, "%s is damaged: %s", store->path, text);
		return error_remedy(err, -EBADMSG, "Remove it, and load the recording again.");
	}
	if (code == SQLITE_FULL || error_is_disk_full(-cause)) {
		error_describe(err, false, "cannot write %s: %s", store->path, text);
		return error_remedy(err, -ENOSPC,
				    "Make room there and in TMPDIR, or choose another place.");
	}
	if (code == SQLITE_BUSY) {
		error_describe(err, false, "another process keeps %s locked", store->path);
		return error_remedy(err, -EROFS, "End it, or give the recording with --no-cache.");
	}
	if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_IOERR)
		return error_set(err, -EROFS, "cannot use %s: %s", store->path, text);
	return error_set(err, code == SQLITE_INTERRUPT ? -EINTR : -EIO, "%s", text);
}

int store_error(struct store *store, struct error *err)
{
	if (!store->was_rolled_back)
		return describe_error(store, err);
	if (!store->failure)
		store->failure = describe_error(store, &store->error);
	*err = store->error;
	return store->failure;
}

/*
 * After a full disk or an interrupt, SQLite undoes the whole transaction by itself. The rows that
 * its other writers still add would then be committed one by one, and be there twice after a
 * refill.
 */
static void note_rollback(void *context)
{
	((struct store *)context)->was_rolled_back = true;
}

static int refuses_commit(void *context)
{
	return ((struct store *)context)->was_rolled_back;
}

void store_rollback(struct store *store)
{
	sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
	store->was_rolled_back = false;
	store->failure = 0;
}

static int keeps_waiting(void *context, int attempts)
{
	const struct store *store = context;
	bool is_writer = sqlite3_txn_state(store->db, "main") == SQLITE_TXN_WRITE;

	if (attempts * WAIT_STEP_MS >= (is_writer ? WAIT_FOR_READERS_MS : WAIT_FOR_WRITER_MS))
		return false;
	sqlite3_sleep(WAIT_STEP_MS);
	return true;
}

int store_run(struct store *store, const char *sql, struct error *err)
{
	STORE_LOCKED(store);

	return sqlite3_exec(store->db, sql, NULL, NULL, NULL) ? store_error(store, err) : 0;
}

const char *store_path(const struct store *store)
{
	return store->path;
}

bool store_is_persistent(const struct store *store)
{
	const char *file = sqlite3_db_filename(store->db, "main");

	return file && *file;
}

void store_stop_writing(struct store *store)
{
	store->is_writable = false;
}

bool store_begin_writing(struct store *store)
{
	struct error ignored;

	store->is_writable =
		store->is_writable && store_run(store, "BEGIN IMMEDIATE", &ignored) == 0;
	return store->is_writable;
}

/* `path` is NULL for a temporary database. With an `fd` that is not -1, it is only for messages. */
static int open_connection(const char *path, int fd, struct store **out, struct error *err)
{
	AUTO(store) struct store *store = mem_new(1, sizeof(*store));
	/* SQLite gives a meaning to names that start with "file:" or ":". */
	AUTO(mem) char *plain = path ? mem_printf("%s%s", *path == '/' ? "" : "./", path) : NULL;
	const char *name = fd >= 0 ? "/unnamed" : path ? plain : "";

	store->path = mem_string(path ? path : "the temporary database");
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	store->vfs = vfs_new(fd);
	if (sqlite3_open_v2(name, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX,
			    vfs_name(store->vfs)) != SQLITE_OK ||
	    functions_register(store->db) != SQLITE_OK ||
	    row_source_register(store->db) != SQLITE_OK)
		return error_set(err, -EIO, "cannot open %s: %s", store->path,
				 sqlite3_errmsg(store->db));
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
	sqlite3_limit(store->db, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
	/* For its sorts. */
	sqlite3_limit(store->db, SQLITE_LIMIT_WORKER_THREADS,
		      workers_count() > 1 ? (int)workers_count() : 0);
	sqlite3_busy_handler(store->db, keeps_waiting, store);
	sqlite3_rollback_hook(store->db, note_rollback, store);
	sqlite3_commit_hook(store->db, refuses_commit, store);
	sqlite3_set_authorizer(store->db, query_authorize, store);
	store->is_writable = sqlite3_db_readonly(store->db, "main") == 0;
	store->version = STORE_VERSION;
	*out = MOVE(store);
	return 0;
}

int store_create(const struct outfile *file, struct store **out, struct error *err)
{
	AUTO(store) struct store *store = NULL;
	AUTO(mem)
	char *setup = mem_printf("PRAGMA page_size = 8192; PRAGMA journal_mode = MEMORY;"
				 "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
				 "PRAGMA application_id = %d; PRAGMA user_version = %d",
				 APPLICATION_ID, STORE_VERSION);
	int rc = file ? open_connection(file->path, fileno(file->stream), &store, err)
		      : open_connection(NULL, -1, &store, err);

	if (rc == 0)
		rc = store_run(store, setup, err);
	if (rc == 0)
		rc = schema_create(store, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}

int store_commit(struct outfile *file, struct error *err)
{
	return vfs_replace(file, err);
}

static int check_version(struct store *store, struct error *err)
{
	int64_t id = 0, version = 0;
	int rc = query_number(store, "PRAGMA application_id", &id, err);

	if (rc == 0)
		rc = query_number(store, "PRAGMA user_version", &version, err);
	if (rc < 0)
		return rc;
	if (id != APPLICATION_ID || version < 1) {
		error_describe(err, false, "%s is an SQLite database, but not one of percept's",
			       store->path);
		return error_remedy(err, -EBADMSG,
				    "Give a recording, or what `percept load` made.");
	}
	if (version > STORE_VERSION) {
		error_describe(err, false,
			       "%s was made by a newer percept, in format %lld; this one reads up "
			       "to format %d",
			       store->path, (long long)version, STORE_VERSION);
		return error_remedy(err, -ENOTSUP,
				    "Upgrade percept, or give the recording itself.");
	}
	store->version = version;
	return 0;
}

int store_open(const char *path, struct store **out, struct error *err)
{
	AUTO(store) struct store *store = NULL;
	struct stat status;
	int rc = open_connection(path, -1, &store, err);

	/* Root could write a file that is marked read-only, but should not. */
	if (rc == 0 && stat(path, &status) == 0 && !(status.st_mode & 0222))
		store_stop_writing(store);
	/* In one transaction, so that another process's upgrade cannot come between the checks. */
	if (rc == 0)
		rc = store_run(store, "PRAGMA cell_size_check = ON; BEGIN", err);
	if (rc == 0)
		rc = check_version(store, err);
	if (rc == 0)
		rc = schema_check(store, err);
	if (rc == 0)
		rc = store_run(store,
			       "COMMIT; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF", err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}

void store_free(struct store *store)
{
	if (!store)
		return;
	sqlite3_close_v2(store->db);
	vfs_free(store->vfs);
	if (store->filler.free)
		store->filler.free(store->filler.context);
	ARRAY_EACH(table, store->lazy_tables)
		free(table->name);
	free(store->lazy_tables.items);
	free(store->stand_ins.items);
	free(store->progress.context);
	free(store->path);
	free(store);
}

char *store_cache_key(struct store *store)
{
	AUTO(query) struct query *query = NULL;
	struct error ignored;
	bool has_key = query_open(store, "SELECT key FROM _cache", &query, &ignored) == 0 &&
		       query_next(query, &ignored) > 0;

	return mem_string(has_key ? query_text(query, 0) : "");
}

int store_set_cache_key(struct store *store, const char *key, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, "INSERT INTO _cache VALUES (:key)", &query, err);

	if (rc < 0)
		return rc;
	query_bind_text(query, ":key", key);
	return query_next(query, err);
}

void store_interrupt(struct store *store)
{
	sqlite3_interrupt(store->db);
}

struct store *store_lock(struct store *store)
{
	sqlite3_mutex *mutex = sqlite3_db_mutex(store->db);

	for (int tries = 0; tries < LOCK_TRIES; tries++) {
		if (sqlite3_mutex_try(mutex) == SQLITE_OK)
			return store;
		sched_yield();
	}
	sqlite3_mutex_enter(mutex);
	return store;
}

void store_unlock(struct store **store)
{
	sqlite3_mutex_leave(sqlite3_db_mutex((*store)->db));
}

void store_set_progress(struct store *store, struct store_progress progress)
{
	store->progress = progress;
}

void store_hold_progress(struct store *store, bool is_held)
{
	STORE_LOCKED(store);

	if (store->progress.hold)
		store->progress.hold(store->progress.context, is_held);
}

void store_tell_progress(struct store *store, const void *teller, double share)
{
	if (!store->progress.tell)
		return;

	STORE_LOCKED(store);

	if (store->progress_teller && store->progress_teller != teller)
		return;
	store->progress_teller = share < 0 ? NULL : teller;
	store->progress.tell(store->progress.context, share);
}
