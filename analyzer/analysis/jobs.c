#include "analyzer/analysis/jobs.h"

#include <fnmatch.h>

#include "common/base/embedded.h"
#include "common/base/hash.h"
#include "common/base/mem.h"

static const struct tool {
	const char *programs; /* a pattern, as in ksh */
	bool is_driver;
	const char *naming_flag; /* its value names the work; without one, the source or the output
				    does */
} tools[] = {
	{ "?(*-)@(cc|c++|gcc|g++|gfortran|clang|clang++|nvcc)?(-[0-9]*)", true, NULL },
	{ "@(ccache|libtool)", true, NULL },
	{ "@(sccache|distcc|icecc)", false, NULL }, /* the first may start a server for all */
	{ "@(rustc|rustdoc)", true, "--crate-name" },
	{ "compile", false, "-p" }, /* Go's */
	{ "@(link|ld|ld.*|mold|as)", false, NULL },
};

#define SOURCE_FILE "*.@(c|cc|cpp|cxx|C|m|mm|s|S|f|f90|F90|cu)"

static const struct tool *tool_of(const char *program)
{
	for (size_t i = 0; i < LENGTH_OF(tools); i++)
		if (fnmatch(tools[i].programs, program, FNM_EXTMATCH) == 0)
			return &tools[i];
	return NULL;
}

/* For a shell, the script that it runs. The caller frees it. */
static char *name_of(const char *program, const char *cmdline)
{
	const char *script = strchr(cmdline, ' ');

	if (!script || !jobs_is_shell(program))
		return mem_string(program);

	AUTO(mem) char *path = mem_printf("%.*s", (int)strcspn(script + 1, " "), script + 1);

	return mem_string(basename(path));
}

bool jobs_is_shell(const char *program)
{
	return fnmatch("?(ba|da|k|z)sh", program, FNM_EXTMATCH) == 0;
}

bool jobs_is_driver(const char *program, const char *cmdline)
{
	AUTO(mem) char *name = name_of(program, cmdline);
	const struct tool *tool = tool_of(name);

	return tool && tool->is_driver;
}

/* A file's path from the command's own folder, where that is as plain as the one given. */
static char *locate(const char *folder, const char *path)
{
	path += slice_starts_with(slice_of(path), "./") ? strlen("./") : 0;
	return !*folder || *path == '/' || slice_starts_with(slice_of(path), "../")
		       ? mem_string(path)
		       : mem_printf("%s/%s", *folder == '/' ? basename(folder) : folder, path);
}

/* Or has a name that says nothing. */
static bool is_named_after(const char *output, const char *source)
{
	const char *name = basename(output), *stem = basename(source);

	return memmem(name, strlen(name), stem, strcspn(stem, ".")) ||
	       fnmatch("@(/tmp/*|/dev/*|-)", output, FNM_EXTMATCH) == 0;
}

char *jobs_label(const char *program, const char *cmdline, const char *folder, const char *label)
{
	AUTO(mem) char *name = name_of(program, cmdline);
	const struct tool *tool = tool_of(name);
	AUTO(mem) char *words = mem_string(tool ? cmdline : "");
	const char *previous = "", *source = NULL, *output = NULL;
	size_t sources = 0;

	for (char *rest = words, *word; tool && (word = strsep(&rest, " ")); previous = word) {
		if (tool->naming_flag && strcmp(previous, tool->naming_flag) == 0)
			return mem_printf("%s %s", name, word);
		if (strcmp(previous, "-o") == 0) {
			output = word;
		} else if (*word != '-' && fnmatch(SOURCE_FILE, word, FNM_EXTMATCH) == 0) {
			source = word;
			sources++;
		}
	}
	if (sources != 1 && !output)
		return mem_string(label);

	AUTO(mem) char *file = locate(folder, sources == 1 ? source : output);

	if (sources == 1 && output && !is_named_after(output, source))
		return mem_printf("%s %s -o %s", name, file, basename(output));
	return mem_printf("%s %s%s", name, sources == 1 ? "" : "-o ", file);
}

/* What parts the words of a shell's command. */
#define SEPARATORS " \t\n<>|&;()'\""
#define MAX_PURPOSE_BYTES 64
/* A process with the same command line is sought among this many on either side. */
#define TWIN_REACH 64

static bool has_word(const char *cmdline, const char *wanted)
{
	AUTO(mem) char *words = mem_string(cmdline);

	for (char *rest = words, *word; (word = strsep(&rest, SEPARATORS));)
		if (strcmp(word, wanted) == 0)
			return true;
	return false;
}

/* "gzip -6" becomes "gzip -6 for a.gz", by the last word that only its own ancestor has. */
static void add_purpose(char **label, const char *ours, const char *theirs)
{
	AUTO(mem) char *words = mem_string(*theirs ? ours : "");
	const char *purpose = NULL;

	for (char *rest = words, *word; (word = strsep(&rest, SEPARATORS));)
		if (word[strspn(word, "0123456789")] && *word != '-' &&
		    strlen(word) <= MAX_PURPOSE_BYTES && !has_word(theirs, word))
			purpose = word;
	if (!purpose)
		return;

	AUTO(mem) char *plain = *label;

	*label = mem_printf("%s for %s", plain, purpose);
}

void job_labels_cleanup(struct job_labels *labels)
{
	query_free(labels->query);
	free(labels->may_have_twin);
}

struct neighbours {
	bool *may_have_twin;
	size_t count;
	struct neighbour {
		uint64_t cmdline; /* a hash */
		int64_t upid, parent;
	} last[TWIN_REACH];
};

static void meet_neighbours(void *state, const struct query *row)
{
	struct neighbours *near = state;
	struct slice cmdline = query_bytes(row, 2);
	struct neighbour own = { hash_words(cmdline.data, cmdline.size), query_integer(row, 0),
				 query_integer(row, 1) };

	for (size_t i = 0; i < MIN(near->count, TWIN_REACH); i++)
		if (near->last[i].cmdline == own.cmdline && near->last[i].parent != own.parent)
			near->may_have_twin[own.upid] = near->may_have_twin[near->last[i].upid] =
				true;
	near->last[near->count++ % TWIN_REACH] = own;
}

int job_labels_expect_many(struct job_labels *labels, uint32_t upid_limit, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(labels->store,
			    "SELECT upid, parent_upid, cmdline FROM process "
			    "WHERE upid >= 0 AND upid < :limit ORDER BY upid",
			    &query, err);

	if (rc < 0)
		return rc;
	labels->upid_limit = upid_limit;
	labels->may_have_twin = mem_new((size_t)upid_limit + TWIN_REACH, sizeof(bool));
	query_bind_integer(query, ":limit", (int64_t)upid_limit + TWIN_REACH);
	return query_each(query, meet_neighbours,
			  &(struct neighbours){ labels->may_have_twin, .count = 0 }, err);
}

int job_labels_read(struct job_labels *labels, uint32_t upid, char **out, struct error *err)
{
	bool is_alone =
		labels->may_have_twin && upid < labels->upid_limit && !labels->may_have_twin[upid];
	int rc = labels->query ? 0
			       : query_open(labels->store, embedded_text("schema/queries/job.sql"),
					    &labels->query, err);
	struct query *query = labels->query;

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":upid", upid);
	query_bind_integer(query, ":reach", is_alone ? 0 : TWIN_REACH);
	rc = query_next(query, err);
	*out = rc > 0 ? jobs_label(query_text(query, 0), query_text(query, 1), query_text(query, 5),
				   query_text(query, 2))
		      : mem_string("unknown");
	if (rc > 0)
		add_purpose(out, query_text(query, 3), query_text(query, 4));
	query_reset(query);
	return MIN(rc, 0);
}

int jobs_find_label(struct store *store, uint32_t upid, char **out, struct error *err)
{
	AUTO(query) struct query *ancestors = NULL;
	AUTO(job_labels) struct job_labels labels = { .store = store };
	int rc = query_open(store, embedded_text("schema/queries/ancestors.sql"), &ancestors, err);

	if (rc < 0)
		return rc;
	query_bind_integer(ancestors, ":upid", upid);
	while ((rc = query_next(ancestors, err)) > 0)
		if (jobs_is_driver(query_text(ancestors, 1), query_text(ancestors, 2)))
			upid = query_integer(ancestors, 0);
	return rc < 0 ? rc : job_labels_read(&labels, upid, out, err);
}
