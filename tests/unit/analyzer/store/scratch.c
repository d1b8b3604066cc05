#include "tests/unit/analyzer/store/scratch.h"

#include <err.h>

#include "common/base/mem.h"

struct scratch scratch_make(void)
{
	const char *folder = getenv("TMPDIR");
	char *path = mem_printf("%s/percept-test-XXXXXX", folder && *folder ? folder : "/tmp");
	AUTO(fd) int fd = mkstemp(path);

	if (fd < 0)
		err(1, "cannot make %s", path);
	return (struct scratch){ path };
}

void scratch_cleanup(struct scratch *scratch)
{
	unlink(scratch->path);
	free(scratch->path);
}

struct store *scratch_create(const char *path)
{
	struct store *store;
	struct error error;
	AUTO(mem) char *name = mem_string(path ? path : "");
	struct outfile file = { .stream = path ? fopen(path, "w+") : NULL, .path = name };

	if (path && !file.stream)
		err(1, "cannot write %s", path);
	if (store_create(path ? &file : NULL, &store, &error) < 0)
		errx(1, "%s", error.text);
	if (path)
		fclose(file.stream);
	return store;
}

void run_sql(struct store *store, const char *sql, const char *file, int line)
{
	struct error error;

	assert_text(store_run(store, sql, &error) < 0 ? error.text : "", "", sql, file, line);
}
