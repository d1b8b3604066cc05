#include "common/symbols/elf_file.h"

#include <gelf.h>
#include <libiberty/demangle.h>

#include "common/base/slice.h"
#include "common/symbols/debug_file.h"

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define NATIVE_MACHINE EM_AARCH64
#else
#define NATIVE_MACHINE EM_NONE
#endif

static void libelf_cleanup(Elf **elf)
{
	elf_end(*elf);
}

static char *demangle(const char *symbol, int options)
{
	bool mangled = symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
	char *name = mangled ? cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | options) : NULL;

	return name ? name : mem_string(symbol);
}

char *elf_function_full_name(const struct elf_function *function)
{
	return demangle(function->symbol, DMGL_PARAMS);
}

static bool is_unwinder(const char *symbol)
{
	return slice_starts_with(slice_of(symbol), "__cxa_throw") ||
	       slice_starts_with(slice_of(symbol), "_Unwind_Resume") ||
	       slice_starts_with(slice_of(symbol), "__gxx_personality");
}

static void add_symbol(void *context, const char *name, const GElf_Sym *symbol)
{
	struct elf_file *file = context;

	if (!name || !*name)
		return;
	file->unwinds |= is_unwinder(name);
	/* An IFUNC's address is that of its resolver, which no caller ever reaches. */
	if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
		return;
	*ARRAY_PUSH(file->functions) = (struct elf_function){
		.address = symbol->st_value,
		.size = symbol->st_size,
		.symbol = mem_copy(name, strcspn(name + 1, "@") + 1),
		.is_global = GELF_ST_BIND(symbol->st_info) != STB_LOCAL,
	};
}

/* libdwfl would give only one of the two tables, and a partly stripped file needs both. */
static void read_symbols(struct elf_file *file, Elf *elf, Elf_Scn *section, size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
		add_symbol(file, elf_strptr(elf, strings, symbol.st_name), &symbol);
}

static void read_dynamic(struct elf_file *file, Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
			file->is_library = false;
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
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			read_symbols(file, elf, section, header.sh_link);
		else if (header.sh_type == SHT_DYNAMIC)
			read_dynamic(file, section);
		else if (slice_equals(name, ".go.buildinfo") || slice_equals(name, ".gopclntab") ||
			 slice_equals(name, ".note.go.buildid"))
			file->is_go = true;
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
	return strcmp(a->symbol, b->symbol);
}

/* An exported function is in both symbol tables; one that the linker dropped has no code. */
static void tidy_functions(struct elf_file *file)
{
	size_t kept = 0;
	uint64_t offset;

	ARRAY_SORT(file->functions, compare_functions);
	ARRAY_EACH(function, file->functions) {
		if (!elf_file_offset(file, function->address, &offset) || !function->address ||
		    (kept && compare_functions(&file->functions.items[kept - 1], function) == 0)) {
			free(function->symbol);
			continue;
		}
		function->name = demangle(function->symbol, 0);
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
	if (file->is_stripped)
		debug_file_visit_symbols(elf, fd, add_symbol, file);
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

bool elf_file_bias(const struct elf_file *file, uint64_t start, uint64_t length, uint64_t offset,
		   uint64_t *bias)
{
	ARRAY_EACH(segment, file->code) {
		if (segment->offset < offset + length && offset < segment->offset + segment->size) {
			*bias = start - offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}
