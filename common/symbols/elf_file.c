#include "common/symbols/elf_file.h"

#include <gelf.h>

#include "common/base/slice.h"
#include "common/symbols/debug_file.h"
#include "common/symbols/elf_traits.h"
#include "common/symbols/symbol_name.h"

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define NATIVE_MACHINE EM_AARCH64
#else
#define NATIVE_MACHINE EM_NONE
#endif

/* The parts of an entry of .gnu.version. */
#define VERSION_INDEX 0x7fff
#define VERSION_HIDDEN 0x8000

static void libelf_cleanup(Elf **elf)
{
	elf_end(*elf);
}

char *elf_function_full_name(const struct elf_function *function)
{
	return symbol_full_name(function->symbol);
}

bool elf_function_is_go(const struct elf_file *file, const struct elf_function *function)
{
	return function->address >= file->go_start && function->address < file->go_end &&
	       strchr(function->symbol, '.');
}

/* `name` is "f", "f@@VERSION" for the version that a linker takes today, or "f@VERSION". */
static void add_symbol(void *context, const char *name, const GElf_Sym *symbol)
{
	struct elf_file *file = context;
	int type = GELF_ST_TYPE(symbol->st_info);

	if (!name || !*name)
		return;

	/* A Go name may hold a module's version. */
	const char *at = file->is_go ? name + strlen(name) : strchrnul(name + 1, '@');
	AUTO(mem) char *bare = mem_copy(name, at - name);

	elf_traits_note_symbol(file, bare, symbol->st_value);
	if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF)
		return;
	*ARRAY_PUSH(file->functions) = (struct elf_function){
		.address = symbol->st_value,
		.size = symbol->st_size,
		.symbol = MOVE(bare),
		.version = *at ? mem_string(at + strspn(at, "@")) : NULL,
		.is_global = GELF_ST_BIND(symbol->st_info) != STB_LOCAL,
		.is_old_version = *at && at[1] != '@',
		.is_indirect = type == STT_GNU_IFUNC,
	};
}

static Elf_Data *find_data(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

/* NULL unless the file defines a version with that index. */
static const char *version_name(Elf *elf, Elf_Data *definitions, size_t strings, unsigned index)
{
	GElf_Verdef version = { .vd_next = 1 };
	GElf_Verdaux name;

	for (uint64_t at = 0;
	     version.vd_next && at <= INT32_MAX && gelf_getverdef(definitions, (int)at, &version);
	     at += version.vd_next)
		if (version.vd_ndx == index && !(version.vd_flags & VER_FLG_BASE) &&
		    gelf_getverdaux(definitions, (int)(at + version.vd_aux), &name))
			return elf_strptr(elf, strings, name.vda_name);
	return NULL;
}

/* libdwfl would give only one of the two tables, and a partly stripped file needs both. */
static void read_symbols(struct elf_file *file, Elf *elf, GElf_Word type)
{
	GElf_Shdr header = { 0 }, other;
	Elf_Data *data = find_data(elf, type, &header);
	Elf_Data *versions = type == SHT_DYNSYM ? find_data(elf, SHT_GNU_versym, &other) : NULL;
	Elf_Data *definitions = find_data(elf, SHT_GNU_verdef, &other);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		GElf_Versym entry = 0;

		gelf_getversym(versions, i, &entry);

		const char *version = entry ? version_name(elf, definitions, header.sh_link,
							   entry & VERSION_INDEX)
					    : NULL;
		AUTO(mem)
		char *versioned = name && version
					  ? mem_printf("%s%s%s", name,
						       entry & VERSION_HIDDEN ? "@" : "@@", version)
					  : NULL;

		add_symbol(file, versioned ? versioned : name, &symbol);
	}
}

/* strip --discard-all leaves a symbol table, but no static function in it. */
static void read_discarded_symbols(struct elf_file *file, Elf *elf, int fd)
{
	ARRAY_EACH(function, file->functions)
		if (!function->is_global)
			return;

	AUTO(fd) int debug_fd = debug_file_open_linked(elf, fd);
	AUTO(libelf) Elf *debug = debug_fd < 0 ? NULL : elf_begin(debug_fd, ELF_C_READ, NULL);

	if (debug)
		read_symbols(file, debug, SHT_SYMTAB);
}

static void read_dynamic(struct elf_file *file, Elf *elf)
{
	GElf_Shdr header = { 0 };
	Elf_Data *data = find_data(elf, SHT_DYNAMIC, &header);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
			file->is_library = false;
		if (entry.d_tag == DT_NEEDED)
			elf_traits_note_library(file,
						elf_strptr(elf, header.sh_link, entry.d_un.d_val));
	}
}

static void read_sections(struct elf_file *file, Elf *elf)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		struct slice name = slice_of(elf_strptr(elf, names, header.sh_name));

		if (header.sh_type == SHT_SYMTAB)
			file->is_stripped = false;
		if (slice_equals(name, ".go.buildinfo") || slice_equals(name, ".gopclntab") ||
		    slice_equals(name, ".note.go.buildid"))
			file->is_go = true;
		/* Stripping takes the symbols for exceptions away, but not their tables. */
		file->handles_stacks |= slice_equals(name, ".gcc_except_table");
	}
}

static void read_segments(struct elf_file *file, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*ARRAY_PUSH(file->code) =
				(struct elf_segment){ header.p_vaddr, header.p_offset,
						      header.p_filesz };
}

/* Among aliases, "malloc" goes before "__libc_malloc" and before a local name. */
static int compare_functions(const void *left, const void *right)
{
	const struct elf_function *a = left, *b = right;
	size_t a_underscores = strspn(a->symbol, "_"), b_underscores = strspn(b->symbol, "_");

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	if (a->is_global != b->is_global)
		return a->is_global ? -1 : 1;
	if (a_underscores != b_underscores)
		return COMPARE(a_underscores, b_underscores);
	if (strcmp(a->symbol, b->symbol) != 0)
		return strcmp(a->symbol, b->symbol);
	if (!a->version || !b->version)
		return COMPARE(!a->version, !b->version);
	return a->is_old_version != b->is_old_version
		       ? COMPARE(a->is_old_version, b->is_old_version)
		       : strcmp(a->version, b->version);
}

/* Only one of the tables may give a symbol's version. */
static bool repeats(const struct elf_function *function, const struct elf_function *before)
{
	return function->address == before->address &&
	       strcmp(function->symbol, before->symbol) == 0 &&
	       (!function->version ||
		(before->version && strcmp(function->version, before->version) == 0));
}

/* An exported function is in both symbol tables; one that the linker dropped has no code. */
static void tidy_functions(struct elf_file *file)
{
	size_t kept = 0;
	uint64_t offset;

	ARRAY_SORT(file->functions, compare_functions);
	ARRAY_EACH(function, file->functions) {
		if (!elf_file_offset(file, function->address, &offset) || !function->address ||
		    (kept && repeats(function, &file->functions.items[kept - 1]))) {
			free(function->version);
			free(function->symbol);
			continue;
		}
		function->name = symbol_name(function->symbol);
		file->functions.items[kept++] = *function;
	}
	file->functions.count = kept;
}

int elf_file_read(int fd, const char *path, struct elf_file **out, struct error *err)
{
	AUTO(elf_file) struct elf_file *file = mem_new(1, sizeof(*file));
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	/* Not mapped: a file that is rebuilt meanwhile would end the process with SIGBUS. */
	AUTO(libelf) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (!elf || !gelf_getehdr(elf, &header) ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
		error_describe(err, false, "%s is not a compiled program or a shared library",
			       path);
		return error_remedy(err, -ENOEXEC,
				    "name the ELF file that holds the function's code");
	}
	file->entry = header.e_entry;
	file->is_native = header.e_machine == NATIVE_MACHINE && gelf_getclass(elf) == ELFCLASS64;
	file->is_library = header.e_type == ET_DYN;
	file->is_stripped = true;
	read_segments(file, elf);
	read_sections(file, elf);
	read_dynamic(file, elf);
	read_symbols(file, elf, SHT_SYMTAB);
	read_symbols(file, elf, SHT_DYNSYM);
	if (file->is_stripped)
		debug_file_visit_symbols(elf, fd, add_symbol, file);
	else
		read_discarded_symbols(file, elf, fd);
	tidy_functions(file);
	*out = MOVE(file);
	return 0;
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	ARRAY_EACH(function, file->functions) {
		free(function->symbol);
		free(function->name);
		free(function->version);
	}
	free(file->functions.items);
	free(file->code.items);
	free(file);
}

bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	ARRAY_EACH(segment, file->code) {
		if (address - segment->address < segment->size) {
			*offset = address - segment->address + segment->offset;
			return true;
		}
	}
	return false;
}

bool elf_segments_bias(const elf_segment_list *code, uint64_t start, uint64_t length,
		       uint64_t offset, uint64_t *bias)
{
	ARRAY_EACH(segment, *code) {
		if (segment->offset < offset + length && offset < segment->offset + segment->size) {
			*bias = start - offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}

bool elf_file_bias(const struct elf_file *file, uint64_t start, uint64_t length, uint64_t offset,
		   uint64_t *bias)
{
	return elf_segments_bias(&file->code, start, length, offset, bias);
}
