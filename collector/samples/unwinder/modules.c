#include "collector/samples/unwinder/modules.h"

#include "common/base/hash.h"

/* So many parsed files are kept for processes still to come. */
#define MAX_IDLE_MODULES 64

static void module_free(struct module *module)
{
	ARRAY_EACH(site, module->sites) {
		source_frames_cleanup(&site->frames);
		free(site->numbers);
	}
	free(module->sites.items);
	idmap_cleanup(&module->site_at);
	code_module_free(module->code);
	free(module);
}

static void release(struct modules *modules, struct mapped_file *file)
{
	if (file->module && !--file->module->files)
		file->module->released_at = modules->batch;
	fd_cleanup(&file->fd);
	file->module = NULL;
	file->fd = -1;
}

static void file_free(struct modules *modules, struct mapped_file *file)
{
	release(modules, file);
	free(file->path);
	free(file);
}

struct mapped_file *modules_add_file(struct modules *modules, const struct map_message *map,
				     const char *path, int fd)
{
	uint64_t key = map->key;
	uint32_t number = idmap_get(&modules->file_with_key, key);
	struct mapped_file *file = number ? modules->files.items[number - 1] : NULL;

	if (file && (fd < 0 || map->version == file->version)) {
		fd_cleanup(&fd);
		file->is_lasting |= map->is_lasting;
		return file;
	}
	if (strcmp(path, VDSO_NAME) == 0)
		fd = code_module_open_vdso();
	file = mem_new(1, sizeof(*file));
	*file = (struct mapped_file){ .key = key,
				      .path = mem_string(path),
				      .fd = fd,
				      .version = map->version,
				      .is_lasting = map->is_lasting,
				      .may_change = map->is_file && !map->is_copy };
	*ARRAY_PUSH(modules->files) = file;
	idmap_put(&modules->file_with_key, key, modules->files.count);
	return file;
}

/* Those in use come first, and then the most recently used. */
static int compare_use(const void *left, const void *right)
{
	const struct module *a = *(struct module *const *)left, *b = *(struct module *const *)right;

	return COMPARE(b->files ? UINT64_MAX : b->released_at,
		       a->files ? UINT64_MAX : a->released_at);
}

static void drop_idle_modules(struct modules *modules)
{
	size_t idle = 0;

	ARRAY_EACH(module, modules->parsed)
		idle += !(*module)->files;
	if (idle > MAX_IDLE_MODULES)
		ARRAY_SORT(modules->parsed, compare_use);
	for (; idle > MAX_IDLE_MODULES; idle--)
		module_free(modules->parsed.items[--modules->parsed.count]);
}

void modules_end_batch(struct modules *modules, bool ends_lasting)
{
	size_t kept = 0;

	modules->batch++;
	idmap_cleanup(&modules->file_with_key);
	ARRAY_EACH(file, modules->files) {
		(*file)->is_lasting &= !ends_lasting;
		if (!(*file)->maps && !(*file)->is_lasting) {
			file_free(modules, *file);
			continue;
		}
		modules->files.items[kept++] = *file;
		idmap_put(&modules->file_with_key, (*file)->key, kept);
	}
	modules->files.count = kept;
	drop_idle_modules(modules);
}

/* A stripped copy has the same build id, but not the same size. Frames hold the path. */
static uint64_t identity_of(const struct mapped_file *file)
{
	uint64_t id = code_module_build_id(file->fd);
	struct stat status;

	id = id && fstat(file->fd, &status) == 0
		     ? hash_add(id, &status.st_size, sizeof(status.st_size))
		     : file->version;
	return hash_add(id, file->path, strlen(file->path));
}

static struct module *find_or_parse(struct modules *modules, const struct mapped_file *file)
{
	uint64_t identity = identity_of(file);

	ARRAY_EACH(module, modules->parsed)
		if ((*module)->identity == identity)
			return *module;

	struct module *module = mem_new(1, sizeof(*module));

	module->identity = identity;
	module->code = code_module_new(file->fd, file->path);
	*ARRAY_PUSH(modules->parsed) = module;
	return module;
}

/*
 * Nothing tells which samples came before a file was written to, so none has names from then on.
 * A file that was only touched has the identity of what was parsed.
 */
static void drop_if_changed(struct modules *modules, struct mapped_file *file)
{
	struct stat status;

	file->checked_at = modules->receipts;
	if (fstat(file->fd, &status) < 0 || file_version(&status) == file->version)
		return;
	file->version = file_version(&status);
	if (file->module && file->module->identity == identity_of(file))
		return;
	release(modules, file);
	file->version = 0;
}

struct code_module *modules_code_of(struct modules *modules, struct mapped_file *file)
{
	if (file->may_change && file->fd >= 0 &&
	    (!file->module || file->checked_at != modules->receipts))
		drop_if_changed(modules, file);
	if (!file->module && file->fd >= 0) {
		file->module = find_or_parse(modules, file);
		file->module->files++;
	}
	return file->module ? file->module->code : NULL;
}

char *modules_unnamed_function(const struct mapped_file *file, uint64_t offset)
{
	const char *slash = strrchr(file->path, '/');

	return mem_printf("%s+0x%llx", slash ? slash + 1 : file->path, (unsigned long long)offset);
}

/* A function with no name is known by its start, so that its samples count together. */
static void name_site(const struct mapped_file *file, uint64_t address, struct site *site)
{
	struct code_module *code = file->module->code;

	code_module_frames(code, address, &site->frames);
	site->numbers = mem_new(site->frames.count, sizeof(*site->numbers));
	ARRAY_EACH(frame, site->frames) {
		if (frame->function)
			continue;

		uint64_t start = code_module_function_start(code, address);

		frame->function = modules_unnamed_function(file, start ? start : address);
	}
}

struct site *modules_site(struct mapped_file *file, uint64_t address, struct sample_writer *writer)
{
	struct module *module = file->module;

	if (!idmap_get(&module->site_at, address)) {
		name_site(file, address, ARRAY_PUSH(module->sites));
		idmap_put(&module->site_at, address, module->sites.count);
	}

	struct site *site = &module->sites.items[idmap_get(&module->site_at, address) - 1];

	if (site->numbers[0] && site->generation == writer->generation)
		return site;
	site->generation = writer->generation;
	for (size_t i = 0; i < site->frames.count; i++) {
		const struct source_frame *frame = &site->frames.items[i];

		site->numbers[i] = sample_writer_frame(
			writer, &(struct sample_frame){ frame->function, file->path, frame->file,
							frame->line, frame->is_inlined, 0 });
	}
	return site;
}
