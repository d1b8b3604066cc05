/*
 * libdwfl's standard search ends by sending the module's build id to a debuginfod server. So it is
 * used here in two halves, neither of which can do that: the search by build id, which only looks
 * at files, and the standard search on behalf of a module that has no build id to send.
 */
#include "common/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/base/buffer.h"
#include "common/base/mem.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct stripped_file {
	Elf *elf;
	char *path; /* absolute */
	uid_t owner;
};

static void dwfl_session_cleanup(Dwfl **session)
{
	dwfl_end(*session);
}

/* A module that libdwfl knows nothing about until it calls back. NULL on failure. */
static Dwfl_Module *add_module(Dwfl *session)
{
	Dwfl_Module *module = session ? dwfl_report_module(session, "module", 0, 1) : NULL;

	return module && dwfl_report_end(session, NULL, NULL) == 0 ? module : NULL;
}

/* Gives libdwfl a reference of its own to the file that is already open. */
static int share_elf(UNUSED Dwfl_Module *module, void **context, UNUSED const char *name,
		     UNUSED Dwarf_Addr base, char **path, Elf **elf)
{
	const struct stripped_file *file = *context;

	*path = mem_string(file->path);
	*elf = elf_begin(-1, ELF_C_READ, file->elf);
	return -1;
}

/*
 * libdwfl opens and reads whatever has the link's name. Anyone may own the folder of a traced
 * program, and a pipe or a device there would hold up the recorder for ever.
 */
static bool is_safe_to_read(const struct stripped_file *file, const char *folder, const char *link)
{
	int parent_size = (int)(strrchr(file->path, '/') - file->path);
	AUTO(mem) char *path = mem_printf("%.*s/%s/%s", parent_size, file->path, folder, link);
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == file->owner;
}

/* A descriptor for the file that has this name and this checksum, or -1. */
static int find_by_link(const struct stripped_file *file, const char *link, GElf_Word crc,
			char **found_path)
{
	static const char *const nearby_folders[] = { ".", ".debug" };
	AUTO(buffer) struct buffer folders = { 0 };

	if (!link || strchr(link, '/'))
		return -1;
	for (size_t i = 0; i < LENGTH_OF(nearby_folders); i++)
		if (is_safe_to_read(file, nearby_folders[i], link))
			buffer_printf(&folders, "%s:", nearby_folders[i]);
	buffer_add_text(&folders, SYSTEM_DEBUG_FOLDER);

	const Dwfl_Callbacks callbacks = { .debuginfo_path = &folders.data };
	AUTO(dwfl_session) Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *without_id = add_module(session);

	if (!without_id)
		return -1;
	return dwfl_standard_find_debuginfo(without_id, NULL, NULL, 0, file->path, link, crc,
					    found_path);
}

static int find_locally(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			const char *path, const char *link, GElf_Word crc, char **found_path)
{
	int fd = dwfl_build_id_find_debuginfo(module, context, name, base, path, link, crc,
					      found_path);

	return fd >= 0 ? fd : find_by_link(*context, link, crc, found_path);
}

/* A deleted file has no path, but its build id still leads to its debug file. */
static char *path_of(int fd)
{
	AUTO(mem) char *fd_path = mem_printf("/proc/self/fd/%d", fd);
	char *real_path = realpath(fd_path, NULL);

	return real_path ? real_path : MOVE(fd_path);
}

static int open_linked(Elf *elf, int fd, const char *given_path)
{
	AUTO(mem)
	char *path = given_path && *given_path == '/' ? mem_string(given_path) : path_of(fd),
	     *found_path = NULL;
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(elf, &crc);
	struct stat status;

	if (fstat(fd, &status) < 0)
		return -1;
	return find_by_link(&(struct stripped_file){ elf, path, status.st_uid }, link, crc,
			    &found_path);
}

int debug_file_open_linked(Elf *elf, int fd)
{
	return open_linked(elf, fd, NULL);
}

int debug_file_open(Elf *elf, int fd, const char *own_path)
{
	AUTO(buffer) struct buffer path = { 0 };
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

	buffer_add_text(&path, SYSTEM_DEBUG_FOLDER "/.build-id/");
	for (ssize_t i = 0; i < size; i++)
		buffer_printf(&path, "%02x%s", ((const uint8_t *)id)[i], i ? "" : "/");
	buffer_add_text(&path, ".debug");

	int by_id = size > 1 ? open(path.data, O_RDONLY | O_CLOEXEC) : -1;

	return by_id >= 0 ? by_id : open_linked(elf, fd, own_path);
}

void debug_file_visit_symbols(Elf *elf, int fd, debug_symbol_visitor *visit, void *context)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = share_elf,
						  .find_debuginfo = find_locally };
	AUTO(mem) char *path = path_of(fd);
	AUTO(dwfl_session) Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = add_module(session);
	struct stat status;
	void **module_context;

	if (!module || fstat(fd, &status) < 0)
		return;

	struct stripped_file file = { elf, path, status.st_uid };

	dwfl_module_info(module, &module_context, NULL, NULL, NULL, NULL, NULL, NULL);
	*module_context = &file;
	for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr loaded_at;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &loaded_at, NULL, NULL, NULL);

		if (name)
			visit(context, name, &symbol);
	}
}
