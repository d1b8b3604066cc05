#include "analyzer/ingest/perf/chains.h"

#include <limits.h>

#include "analyzer/ingest/perf/symbol_files.h"
#include "common/base/hash.h"
#include "common/base/paths.h"

#define MAX_FRAMES 256
#define MAX_FILES 65536
#define MAX_OPENED_FILES 1024
#define MAX_MAPPINGS (1 << 21) /* of all live processes */
#define MAX_SITES (1 << 19)

struct mapped_file {
	char *path;
	struct perfdata_file_id id;
	bool was_sought;
	struct code_module *code; /* or NULL */
	struct idmap site_at;	  /* by offset: the index, plus 1 */
};

struct mapping {
	uint64_t start, length, offset;
	size_t file;
};

/* The latest mapping of an address holds. */
typedef ARRAY(struct mapping) mapping_list;

struct perfdata_chains {
	const struct perfdata_header *header;

	struct perfdata_mapping kernel; /* its path is a copy */
	bool sought_kernel, has_kernel;
	struct kallsyms kallsyms;
	uint64_t kernel_shift;
	struct slice functions[MAX_FRAMES];

	ARRAY(struct mapped_file) files;
	struct idmap file_of; /* by the hash of its path and id */
	ARRAY(mapping_list) processes;
	struct idmap process_of;
	ARRAY(source_frame_list) sites;
	size_t mapping_count, opened_files, missing_files;
	const char *first_missing;
	struct event_frame frames[MAX_FRAMES];
};

struct perfdata_chains *perfdata_chains_new(const struct perfdata_header *header)
{
	struct perfdata_chains *chains = mem_new(1, sizeof(*chains));

	chains->header = header;
	return chains;
}

void perfdata_chains_free(struct perfdata_chains *chains)
{
	if (!chains)
		return;
	free((void *)chains->kernel.path.data);

	kallsyms_cleanup(&chains->kallsyms);
	ARRAY_EACH(file, chains->files) {
		free(file->path);
		code_module_free(file->code);
		idmap_cleanup(&file->site_at);
	}
	ARRAY_EACH(process, chains->processes)
		free(process->items);
	ARRAY_EACH(site, chains->sites)
		source_frames_cleanup(site);
	free(chains->files.items);
	free(chains->processes.items);
	free(chains->sites.items);
	idmap_cleanup(&chains->file_of);
	idmap_cleanup(&chains->process_of);
	free(chains);
}

void perfdata_chains_map_kernel(struct perfdata_chains *chains,
				const struct perfdata_mapping *mapping)
{
	if (chains->kernel.path.data || !slice_starts_with(mapping->path, "[kernel.kallsyms]"))
		return;
	chains->kernel = *mapping;
	chains->kernel.path.data = mem_copy(mapping->path.data, mapping->path.size);
}

static mapping_list *find_process(const struct perfdata_chains *chains, int32_t pid)
{
	uint32_t number = idmap_get(&chains->process_of, (uint32_t)pid);

	return number ? &chains->processes.items[number - 1] : NULL;
}

static void add_mapping(struct perfdata_chains *chains, int32_t pid, struct mapping mapping)
{
	if (chains->mapping_count == MAX_MAPPINGS)
		return;

	mapping_list *process = find_process(chains, pid);

	if (!process) {
		process = ARRAY_PUSH(chains->processes);
		idmap_put(&chains->process_of, (uint32_t)pid, chains->processes.count);
	}
	*ARRAY_PUSH(*process) = mapping;
	chains->mapping_count++;
}

void perfdata_chains_map(struct perfdata_chains *chains, int32_t pid,
			 const struct perfdata_mapping *mapping)
{
	struct slice path = mapping->path;
	struct perfdata_file_id id = perfdata_header_file_id(chains->header, path, &mapping->id);
	uint64_t key = hash_add(hash_bytes(path.data, path.size), &id, sizeof(id));

	if (!idmap_get(&chains->file_of, key)) {
		if (chains->files.count == MAX_FILES)
			return;

		struct mapped_file *file = ARRAY_PUSH(chains->files);

		file->path = mem_copy(path.data, MIN(path.size, PATH_MAX));
		file->id = id;
		idmap_put(&chains->file_of, key, chains->files.count);
	}
	add_mapping(chains, pid,
		    (struct mapping){ mapping->start, mapping->length, mapping->offset,
				      idmap_get(&chains->file_of, key) - 1 });
}

void perfdata_chains_reset(struct perfdata_chains *chains, int32_t pid, int32_t parent_pid)
{
	mapping_list *process = find_process(chains, pid);

	if (process) {
		chains->mapping_count -= process->count;
		free(process->items);
		*process = (mapping_list){ 0 };
	}
	if (!find_process(chains, parent_pid))
		return;

	mapping_list inherited = *find_process(chains, parent_pid);

	ARRAY_EACH(mapping, inherited)
		add_mapping(chains, pid, *mapping);
}

/* The part of a chain that follows the marker `context`. */
static struct cursor part_of(struct cursor chain, uint64_t context)
{
	while (chain.left && cursor_u64(&chain) != context)
		continue;

	struct cursor part = chain;

	for (part.left = 0; chain.left && cursor_u64(&chain) < (uint64_t)PERF_CONTEXT_MAX;)
		part.left += 8;
	return part;
}

bool perfdata_chains_kernel(struct perfdata_chains *chains, const struct perfdata_record *record,
			    struct event *event)
{
	struct cursor in = part_of(record->chain, PERF_CONTEXT_KERNEL);
	size_t count = 0;

	if (in.left && !chains->sought_kernel) {
		chains->sought_kernel = true;
		chains->has_kernel =
			chains->kernel.path.data &&
			symbol_files_read_kernel(chains->header, &chains->kernel, &chains->kallsyms,
						 &chains->kernel_shift);
	}
	while (chains->has_kernel && in.left && count < MAX_FRAMES) {
		/* A return address may lie just past the function that made the call. */
		uint64_t address = cursor_u64(&in) - 1;
		struct slice name =
			kallsyms_find(&chains->kallsyms, address + chains->kernel_shift);

		/* Modules are left out: they may have been elsewhere when the table was made. */
		if (name.size && address - chains->kernel.start < chains->kernel.length)
			chains->functions[count++] = name;
	}
	event->stack.functions = chains->functions;
	event->stack.count = count;
	return count;
}

static void seek_code(struct perfdata_chains *chains, struct mapped_file *file)
{
	file->was_sought = true;
	if (chains->opened_files < MAX_OPENED_FILES)
		file->code = symbol_files_open_module(chains->header, file->path, &file->id);
	chains->opened_files += file->code != NULL;
	/* Code that was made at run time is in "//anon". */
	if (!file->code && file->path[0] == '/' && file->path[1] != '/' && !chains->missing_files++)
		chains->first_missing = file->path;
}

/* A function with no name is known by its start, so that its samples count together. */
static void name_site(const struct mapped_file *file, uint64_t offset, source_frame_list *site)
{
	struct slice name = path_file_name(slice_of(file->path));
	uint64_t address = offset, start = 0;

	if (file->code && code_module_address(file->code, offset, &address)) {
		code_module_frames(file->code, address, site);
		start = code_module_function_start(file->code, address);
	} else {
		(void)ARRAY_PUSH(*site);
	}
	ARRAY_EACH(frame, *site)
		if (!frame->function)
			frame->function = mem_printf("%.*s+0x%llx", (int)name.size, name.data,
						     (unsigned long long)(start ? start : address));
}

static const struct mapping *find_mapping(const mapping_list *process, uint64_t address)
{
	for (size_t i = process ? process->count : 0; i--;)
		if (address - process->items[i].start < process->items[i].length)
			return &process->items[i];
	return NULL;
}

/* False if the address is in no known code, after which a chain is not to be trusted. */
static bool add_frames(struct perfdata_chains *chains, const mapping_list *process,
		       uint64_t address, size_t *count)
{
	const struct mapping *mapping = find_mapping(process, address);

	if (!mapping)
		return false;

	struct mapped_file *file = &chains->files.items[mapping->file];
	uint64_t offset = address - mapping->start + mapping->offset;

	if (!file->was_sought)
		seek_code(chains, file);
	if (!idmap_get(&file->site_at, offset)) {
		if (chains->sites.count == MAX_SITES)
			return false;
		name_site(file, offset, ARRAY_PUSH(chains->sites));
		idmap_put(&file->site_at, offset, chains->sites.count);
	}
	ARRAY_EACH(frame, chains->sites.items[idmap_get(&file->site_at, offset) - 1]) {
		if (*count == MAX_FRAMES)
			return false;
		chains->frames[(*count)++] =
			(struct event_frame){ slice_of(frame->function), slice_of(file->path),
					      slice_of(frame->file), frame->line,
					      .is_inlined = frame->is_inlined };
	}
	return true;
}

/* A chain does not say whether it is whole, but its last function does. */
static bool is_outermost(struct slice function)
{
	static const char *const starts[] = { "_start", "__libc_start_", "start_thread",
					      "clone",	"__clone",	 "runtime.goexit" };

	for (size_t i = 0; i < LENGTH_OF(starts); i++)
		if (slice_starts_with(function, starts[i]))
			return true;
	return false;
}

bool perfdata_chains_user(struct perfdata_chains *chains, const struct perfdata_record *record,
			  struct event *event)
{
	struct cursor in = part_of(record->chain, PERF_CONTEXT_USER);
	const mapping_list *process = find_process(chains, record->pid);
	size_t count = 0;

	if (!in.left && (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		add_frames(chains, process, record->address, &count);
	/* All but the first are return addresses. */
	while (in.left && add_frames(chains, process, cursor_u64(&in) - (count > 0), &count))
		continue;
	event->sample.frames = chains->frames;
	event->sample.count = count;
	event->sample.is_cut = !count || !is_outermost(chains->frames[count - 1].function);
	return count;
}

void perfdata_chains_report(const struct perfdata_chains *chains, struct reorder_buffer *out)
{
	if (chains->sought_kernel && !chains->has_kernel)
		reorder_buffer_add_warning(
			out, slice_of("The recorded kernel's symbols cannot be read here, so what "
				      "threads waited in is unknown. Read the file as root on the "
				      "machine that made it, or bring them with `perf archive`."));
	if (!chains->missing_files)
		return;

	AUTO(mem)
	char *text = mem_printf(
		"Functions are unnamed in %zu %s %s: no file here is known to be the one that ran. "
		"Record with --buildid-mmap, and bring other machines' files with `perf archive`.",
		chains->missing_files, chains->missing_files > 1 ? "files, such as" : "file,",
		chains->first_missing);

	reorder_buffer_add_warning(out, slice_of(text));
}
