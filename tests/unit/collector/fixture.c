#include "tests/unit/collector/fixture.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "collector/os/descriptors.h"
#include "collector/os/sysfile.h"
#include "common/base/cursor.h"

#define PAGE_LAYOUT "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n"

const struct tracefile_header fixture_header = {
	.page_size = 4096,
	.cpu_count = 2,
	.clock = "mono",
	.header_page = { PAGE_LAYOUT, sizeof(PAGE_LAYOUT) - 1 },
	.header_event = { "", 0 },
};

/* It is in /tmp whatever TMPDIR says, as the path of a socket must be short. */
struct temp_folder temp_folder_new(void)
{
	char pattern[] = "/tmp/percept-unit.XXXXXX";

	if (!mkdtemp(pattern))
		abort();
	return (struct temp_folder){ .path = realpath(pattern, NULL) };
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
			UNUSED struct FTW *place)
{
	return remove(path);
}

void temp_folder_cleanup(struct temp_folder *folder)
{
	ASSERT_INT(nftw(folder->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
	ARRAY_EACH(string, folder->strings)
		free(*string);
	free(folder->strings.items);
	free(folder->path);
}

static const char *keep(struct temp_folder *folder, char *string)
{
	return *ARRAY_PUSH(folder->strings) = string;
}

const char *temp_folder_path(struct temp_folder *folder, const char *name)
{
	return keep(folder, mem_printf("%s/%s", folder->path, name));
}

const char *temp_folder_read(struct temp_folder *folder, const char *name)
{
	AUTO(buffer) struct buffer text = { 0 };

	return sysfile_read(&text, "%s/%s", folder->path, name) ? keep(folder, buffer_take(&text))
								: NULL;
}

const char *temp_folder_list(struct temp_folder *folder)
{
	struct buffer text = { 0 };
	AUTO(mem) struct dirent **entries = NULL;
	int count = scandir(folder->path, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			buffer_printf(&text, "%s ", entries[i]->d_name);
		free(entries[i]);
	}
	return keep(folder, buffer_take(&text));
}

void temp_folder_write(struct temp_folder *folder, const char *name, const char *text)
{
	for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
		AUTO(mem)
		char *parent = mem_printf("%s/%.*s", folder->path, (int)(slash - name), name);

		mkdir(parent, 0700);
	}

	FILE *file = fopen(temp_folder_path(folder, name), "we");

	CU_ASSERT(file && fputs(text, file) >= 0);
	CU_ASSERT(file && fclose(file) == 0);
}

struct child child_start(const char *name)
{
	int ends[2];
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		abort();

	pid_t pid = fork();

	if (pid == 0) {
		descriptors_close_others(ends[1]);
		prctl(PR_SET_NAME, name);
		_exit(write(ends[1], "", 1) != 1 || read(ends[1], &byte, 1) != 0);
	}
	close(ends[1]);
	ASSERT_INT(read(ends[0], &byte, 1), 1);
	return (struct child){ pid, ends[0] };
}

void child_cleanup(struct child *child)
{
	close(child->pipe_fd);
	ASSERT_INT(waitpid(child->pid, NULL, 0), child->pid);
}

void notes_text(struct slice notes, struct buffer *out)
{
	static const char *const kinds[] = {
		[NOTE_FACT] = "fact",	      [NOTE_WARNING] = "warning",   [NOTE_TASK] = "task",
		[NOTE_ARGV] = "argv",	      [NOTE_EXIT_STATUS] = "exit",  [NOTE_SCOPE] = "scope",
		[NOTE_THROTTLE] = "throttle", [NOTE_CPU_ONLINE] = "online", [NOTE_START] = "start",
		[NOTE_LOST] = "lost",	      [NOTE_PROBE] = "probe",	    [NOTE_STOP] = "stop",
		[NOTE_CWD] = "cwd",
	};
	struct cursor in = cursor_of(notes, false);

	for (struct note note; note_decode(&in, &note);) {
		buffer_printf(out, "%s(", note.kind < LENGTH_OF(kinds) ? kinds[note.kind] : "?");
		for (size_t i = 0; i < note.value_count; i++)
			buffer_printf(out, "%s%lld", i ? "," : "", (long long)note.values[i]);
		buffer_add_char(out, ')');
		for (size_t i = 0; i < note.bytes.size; i++)
			buffer_add_char(out, note.bytes.data[i] ? note.bytes.data[i] : '=');
		buffer_add_char(out, ';');
	}
	CU_ASSERT_FALSE(in.overrun);
}

void assert_notes(struct buffer *notes, const char *expected, const char *file, int line)
{
	AUTO(buffer) struct buffer text = { 0 };

	notes_text(buffer_slice(notes), &text);
	assert_text(buffer_text(&text), expected, "the text of the notes", file, line);
	buffer_truncate(notes, 0);
}
