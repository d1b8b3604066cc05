#include "analyzer/ingest/perf/symbol_files.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "common/base/hash.h"

#define READ_BYTES 65536
#define MIN_BUILD_ID_BYTES 16 /* a shorter one might be found by chance */
#define KERNEL_NAME "[kernel.kallsyms]"

/* The path comes from the recording, and merely opening a device may act on it. */
static int open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static int open_cached(struct slice build_id, const char *name)
{
	AUTO(buffer) struct buffer path = { 0 };
	const char *folder = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (!build_id.size || (!folder && !home))
		return -1;
	buffer_printf(&path, "%s%s/.build-id/", folder ? folder : home, folder ? "" : "/.debug");
	for (size_t i = 0; i < build_id.size; i++)
		buffer_printf(&path, "%02x%s", (uint8_t)build_id.data[i], i ? "" : "/");
	buffer_printf(&path, "/%s", name);
	return open_regular(path.data);
}

/* Closes `fd`. */
static struct code_module *read_module(int fd, struct slice build_id)
{
	AUTO(fd) int own = fd;

	if (own < 0 || code_module_build_id(own) != hash_bytes(build_id.data, build_id.size))
		return NULL;
	return code_module_new(own, NULL);
}

static bool is_this_machine(const struct perfdata_header *header)
{
	struct utsname machine;

	return uname(&machine) == 0 && slice_equals(slice_of(header->hostname), machine.nodename) &&
	       slice_equals(slice_of(header->release), machine.release);
}

/* A linker's new output often gets the inode of the old, and `cp` writes over a file in its place.
 */
static bool is_unchanged(int fd, const struct perfdata_file_id *id, struct timespec since)
{
	struct stat status;
	long generation = 0;

	if (fstat(fd, &status) < 0 || status.st_ino != id->inode)
		return false;
	if (id->generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 &&
	    (uint32_t)generation != (uint32_t)id->generation)
		return false;
	return status.st_ctim.tv_sec != since.tv_sec ? status.st_ctim.tv_sec < since.tv_sec
						     : status.st_ctim.tv_nsec < since.tv_nsec;
}

struct code_module *symbol_files_open_module(const struct perfdata_header *header, const char *path,
					     const struct perfdata_file_id *id)
{
	struct slice build_id = { id->build_id, id->build_id_size };

	if (!build_id.size) {
		AUTO(fd) int fd = id->inode && is_this_machine(header) ? open_regular(path) : -1;

		return fd >= 0 && is_unchanged(fd, id, header->written) ? code_module_new(fd, NULL)
									: NULL;
	}

	bool is_vdso = strcmp(path, "[vdso]") == 0;
	struct code_module *module =
		read_module(is_vdso ? code_module_open_vdso() : open_regular(path), build_id);

	return module ? module
		      : read_module(open_cached(build_id, is_vdso ? "vdso" : "elf"), build_id);
}

/* Closes `fd`. */
static void read_all(int fd, struct buffer *out)
{
	AUTO(fd) int own = fd;
	ssize_t got;

	buffer_truncate(out, 0);
	while (own >= 0 && out->size < PERF_MAX_SECTION_BYTES &&
	       (got = read(own, buffer_reserve(out, READ_BYTES), READ_BYTES)) > 0)
		buffer_commit(out, got);
}

static bool runs_kernel_with(struct slice build_id)
{
	AUTO(buffer) struct buffer notes = { 0 };

	read_all(open_regular("/sys/kernel/notes"), &notes);
	return build_id.size >= MIN_BUILD_ID_BYTES &&
	       memmem(buffer_text(&notes), notes.size, build_id.data, build_id.size);
}

/* The mapping's name ends with a symbol, and its offset is that symbol's address. */
static bool read_table(int fd, const struct perfdata_mapping *kernel, struct kallsyms *table,
		       uint64_t *shift)
{
	size_t skipped = MIN(strlen(KERNEL_NAME), kernel->path.size);
	AUTO(mem) char *anchor = mem_copy(kernel->path.data + skipped, kernel->path.size - skipped);

	read_all(fd, &table->text);
	kallsyms_index(table);
	ARRAY_EACH(symbol, table->symbols) {
		if (slice_equals(symbol->name, anchor)) {
			*shift = symbol->address - kernel->offset;
			return true;
		}
	}
	return false;
}

bool symbol_files_read_kernel(const struct perfdata_header *header,
			      const struct perfdata_mapping *kernel, struct kallsyms *table,
			      uint64_t *shift)
{
	struct perfdata_file_id file =
		perfdata_header_file_id(header, slice_of(KERNEL_NAME), &kernel->id);
	struct slice id = { file.build_id, file.build_id_size };
	bool may_be_running = id.size ? runs_kernel_with(id) : is_this_machine(header);

	/* With no build id, only the same address shows that it is the same kernel. */
	if (may_be_running && read_table(open_regular("/proc/kallsyms"), kernel, table, shift) &&
	    (id.size || !*shift))
		return true;
	if (read_table(open_cached(id, "kallsyms"), kernel, table, shift))
		return true;
	table->symbols.count = 0;
	return false;
}
