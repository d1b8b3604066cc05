#include "cli/serve/mapped.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collector/os/sysfile.h"
#include "common/base/clock.h"
#include "common/base/interner.h"
#include "common/base/text.h"
#include "common/symbols/elf_file.h"

#define MAX_FOUND 50
/* The live view stands still during a search. */
#define MAX_SEARCH_NS (3 * NS_PER_S)

/* In a container, the same path may name another file. */
static bool is_same_here(pid_t pid, const char *path)
{
	AUTO(mem) char *there = mem_printf("/proc/%d/root%s", pid, path);
	struct stat ours, theirs;

	return stat(path, &ours) == 0 && stat(there, &theirs) == 0 && S_ISREG(ours.st_mode) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/* A process's first file is its program. */
static void add_files_of(pid_t pid, size_t most, struct interner *paths)
{
	AUTO(buffer) struct buffer maps = { 0 };
	char *rest = sysfile_read(&maps, "/proc/%d/maps", pid) ? maps.data : NULL;

	for (const char *line; most && (line = strsep(&rest, "\n"));) {
		const char *path = strchr(line, '/');
		char mode[5] = "";

		if (path && sscanf(line, "%*s %4s", mode) == 1 && mode[2] == 'x' &&
		    is_same_here(pid, path)) {
			interner_add(paths, slice_of(path));
			most--;
		}
	}
}

static void list_files(const struct monitor *monitor, struct interner *paths)
{
	static const size_t passes[] = { 1, SIZE_MAX };

	for (size_t pass = 0; pass < LENGTH_OF(passes) && sysfile_pids_are_global(); pass++)
		ARRAY_EACH(process, monitor->model->processes)
			if (process->live_threads && process->pid > 0 && !process->is_kernel &&
			    monitor_in_scope(monitor, process->main_utid))
				add_files_of(process->pid, passes[pass], paths);
}

int mapped_check(const struct monitor *monitor, const char *path, struct error *err)
{
	AUTO(interner) struct interner paths = { 0 };

	list_files(monitor, &paths);
	ARRAY_EACH(known, paths.texts)
		if (slice_equals(*known, path))
			return 0;
	error_describe(err, false, "no process of the scope has mapped %s", path);
	return error_remedy(err, -EPERM, "Choose a function that the search finds.");
}

static void add_matches(const char *path, const char *text, size_t *found, struct buffer *out)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	AUTO(elf_file) struct elf_file *file = NULL;

	if (fd < 0 || elf_file_read(fd, path, &file, &(struct error){ 0 }) < 0)
		return;
	ARRAY_EACH(function, file->functions) {
		if (*found == MAX_FOUND || function->is_old_version ||
		    !strcasestr(function->name, text))
			continue;
		buffer_printf(out, "%s{\"binary\":", (*found)++ ? "," : "");
		text_add_json(out, slice_of(path));
		buffer_add_text(out, ",\"function\":");
		text_add_json(out, slice_of(function->name));
		buffer_add_char(out, '}');
	}
}

void mapped_find_functions(const struct monitor *monitor, const struct invoker *invoker,
			   const char *text, struct buffer *out)
{
	AUTO(interner) struct interner paths = { 0 };
	int64_t until_ts = clock_now_ns() + MAX_SEARCH_NS;
	size_t found = 0, read = 0;

	list_files(monitor, &paths);
	buffer_add_text(out, "{\"functions\":[");
	invoker_begin_acting(invoker);
	for (; read < paths.texts.count && found < MAX_FOUND && clock_now_ns() < until_ts; read++)
		add_matches(paths.texts.items[read].data, text, &found, out);
	invoker_end_acting(invoker);
	buffer_printf(out, "],\"is_cut\":%s}",
		      found == MAX_FOUND || read < paths.texts.count ? "true" : "false");
}
