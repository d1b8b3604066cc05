#include <dirent.h>
#include <sys/stat.h>

#include "analyzer/export/export.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

/* These test the exports that fill a folder: folder.c, csv.c and clickhouse.c. */
struct scratch {
	char root[32];
	char *folder; /* within `root`; it does not exist at first */
	struct buffer text;
};

static struct scratch scratch_new(void)
{
	struct scratch scratch = { .root = "/tmp/percept-XXXXXX" };

	CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(scratch.root));
	scratch.folder = mem_printf("%s/out", scratch.root);
	return scratch;
}

static void scratch_cleanup(struct scratch *scratch)
{
	DIR *dir = opendir(scratch->folder);

	for (const struct dirent *entry; dir && (entry = readdir(dir));)
		unlinkat(dirfd(dir), entry->d_name, 0);
	if (dir)
		closedir(dir);
	rmdir(scratch->folder);
	rmdir(scratch->root);
	free(scratch->folder);
	buffer_cleanup(&scratch->text);
}

static const char *read_file(struct scratch *scratch, const char *name)
{
	AUTO(mem) char *path = mem_printf("%s/%s", scratch->folder, name);
	FILE *file = fopen(path, "r");

	if (!file)
		return "absent";
	buffer_truncate(&scratch->text, 0);
	for (int c; (c = getc(file)) != EOF;)
		buffer_add_char(&scratch->text, (char)c);
	fclose(file);
	return buffer_text(&scratch->text);
}

static int export_to(int (*exporter)(struct store *, struct folder *, struct error *),
		     struct store *store, const char *path, struct error *err)
{
	AUTO(folder) struct folder folder = { .path = path };
	int rc = exporter(store, &folder, err);

	return rc < 0 ? rc : folder_commit(&folder, err);
}

static void csv_has_each_public_table_in_a_private_folder(void)
{
	AUTO(store) struct store *store = story_load(build_story, SELECTING("cc"));
	AUTO(scratch) struct scratch scratch = scratch_new();
	struct error err;
	struct stat status;

	ASSERT_INT(export_to(export_csv, store, scratch.folder, &err), 0);
	ASSERT_TEXT(read_file(&scratch, "delay.csv"),
		    "ts,dur,utid,cpu,kind\n1005,5,3,0,wakeup\n1030,10,3,0,preemption\n1070,4,3,1,"
		    "wakeup\n");
	ASSERT_TEXT(read_file(&scratch, "_timeslice.csv"), "absent");
	CU_ASSERT(stat(scratch.folder, &status) == 0 && (status.st_mode & 0777) == 0700);
}

static void clickhouse_ids_are_offset_by_the_recordings_key_and_text_is_escaped(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10,'next_name':'"
					 "a\\t\\\\\\n'}\n{'ts':9,'type':'other'}\n",
					 NULL);
	AUTO(scratch) struct scratch scratch = scratch_new();
	struct error err;

	ASSERT_INT(export_to(export_clickhouse, store, scratch.folder, &err), 0);
	ASSERT_CONTAINS(
		read_file(&scratch, "schema.sql"),
		"`thread` (\n\trecording_id Int64,\n\t`utid` Int64,\n\t`tid` Nullable(Int64),\n"
		"\t`upid` Int64,\n\t`name` Nullable(String),");

	long long key = strtoll(read_file(&scratch, "recording.tsv"), NULL, 10);
	AUTO(mem)
	char *row = mem_printf("%lld\t%lld\t10\t%lld\ta\\t\\\\\\n\t\\N\t\\N\t1\n", key, key + 1,
			       key + 1);

	CU_ASSERT(key > 0);
	ASSERT_TEXT(read_file(&scratch, "thread.tsv"), row);
}

static void a_folder_that_cannot_be_made_is_an_error_with_a_remedy(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	AUTO(scratch) struct scratch scratch = scratch_new();
	AUTO(mem) char *deeper = mem_printf("%s/deeper", scratch.folder);
	struct error err;

	ASSERT_INT(export_to(export_csv, store, deeper, &err), -ENOENT);
	ASSERT_INT(export_to(export_clickhouse, store, deeper, &err), -ENOENT);
	ASSERT_CONTAINS(err.text, "cannot make the folder");
	ASSERT_CONTAINS(err.remedy, "that you can write to");
}

static void no_file_appears_before_the_commit(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	AUTO(scratch) struct scratch scratch = scratch_new();
	struct folder folder = { .path = scratch.folder };
	struct error err;

	ASSERT_INT(export_csv(store, &folder, &err), 0);
	ASSERT_TEXT(read_file(&scratch, "thread.csv"), "absent");
	folder_cleanup(&folder);
	ASSERT_INT(access(scratch.folder, F_OK), -1);
}

SUITE("folder", TEST(no_file_appears_before_the_commit),
      TEST(csv_has_each_public_table_in_a_private_folder),
      TEST(clickhouse_ids_are_offset_by_the_recordings_key_and_text_is_escaped),
      TEST(a_folder_that_cannot_be_made_is_an_error_with_a_remedy));
