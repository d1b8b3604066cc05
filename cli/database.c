#include "cli/database.h"

#include <sys/stat.h>

#include "analyzer/analysis/tables.h"
#include "analyzer/derive/derive.h"

static const struct derivation *const derivations[] = {
	&activity_derivation,
	&calls_derivation,
	&cgroups_derivation,
	&code_derivation,
	&concurrency_derivation,
	&cpu_activity_derivation,
	&cpu_strips_derivation,
	&cpus_derivation,
	&culprits_derivation,
	&detail_derivation,
	&findings_derivation,
	&focus_derivation,
	&latency_derivation,
	&path_derivation,
	&path_steps_derivation,
	&stacks_derivation,
	&stolen_derivation,
	&summary_derivation,
	&timers_derivation,
	&waits_derivation,
	&whatif_derivation,
	&worst_derivation,
	NULL,
};

int database_open(const char *path, struct store **out, struct error *err)
{
	AUTO(store) struct store *store = NULL;
	int rc = store_open(path, &store, err);

	if (rc == 0)
		rc = database_attach(store, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}

int database_create(const struct outfile *file, struct store **out, struct error *err)
{
	AUTO(store) struct store *store = NULL;
	int rc = store_create(file, &store, err);

	if (rc == 0)
		rc = derive_attach(store, derivations, true, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}

int database_commit(struct outfile *file, int source_fd, struct error *err)
{
	int fd = fileno(file->stream);
	struct stat source, own;

	if (source_fd >= 0 && fstat(source_fd, &source) == 0 && fstat(fd, &own) == 0)
		fchmod(fd, 0600 | (source.st_mode & (source.st_gid == own.st_gid ? 044 : 0)));
	return store_commit(file, err);
}

int database_attach(struct store *store, struct error *err)
{
	return derive_attach(store, derivations, false, err);
}
