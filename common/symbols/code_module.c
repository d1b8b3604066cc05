#include "common/symbols/code_module.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/base/cursor.h"
#include "common/base/hash.h"
#include "common/base/idmap.h"
#include "common/symbols/call_frame.h"
#include "common/symbols/debug_file.h"
#include "common/symbols/elf_file.h"
#include "common/symbols/go_table.h"
#include "common/symbols/source_lines.h"
#include "common/symbols/symbol_name.h"
#include "common/symbols/symbol_table.h"

/* Debug data is read into memory, so a larger file gives only its symbols. */
#define MAX_DEBUG_FILE_BYTES (2LL << 30)
/* The rules for one address take about 1 KB. */
#define MAX_CACHED_RULES 16384
/* The loader's entry point has no rules to say that it is the root. */
#define ENTRY_BYTES 128

struct function_start {
	uint64_t address;
};

struct code_module {
	Elf *elf, *debug_elf;
	uint64_t entry;
	bool is_go;
	struct go_table go_table; /* of a stripped program */
	elf_segment_list segments;
	ARRAY(struct function_start) starts;
	struct symbol_table symbols;
	struct symbol_table imports; /* by the slots that the PLT jumps through */
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame;
	struct source_lines *lines;
	ARRAY(Dwarf_Frame *) rules;
	struct idmap rules_at;
};

/* Not mapped: a file that is rebuilt meanwhile would end the process with SIGBUS. */
static Elf *open_elf(int fd)
{
	elf_version(EV_CURRENT);

	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);

	if (gelf_getclass(elf) == ELFCLASS64)
		return elf;
	elf_end(elf);
	return NULL;
}

uint64_t code_module_build_id(int fd)
{
	Elf *elf = open_elf(fd);
	const void *id;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	uint64_t hash = size > 0 ? hash_bytes(id, size) : 0;

	elf_end(elf);
	return hash;
}

int code_module_open_vdso(void)
{
	const Elf64_Ehdr *vdso = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	AUTO(fd) int fd = vdso ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	/* The section headers come last. */
	if (fd < 0 ||
	    write(fd, vdso, vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize) < 0)
		return -1;
	return fd_take(&fd);
}

static Elf_Scn *find_section(Elf *elf, const char *name)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    slice_equals(slice_of(elf_strptr(elf, names, header.sh_name)), name))
			return section;
	return NULL;
}

/* .eh_frame_hdr lists where each function begins, in order. Linkers all use one encoding. */
static void read_starts(struct code_module *module, const GElf_Phdr *header)
{
	Elf_Data *data = elf_getdata_rawchunk(module->elf, (int64_t)header->p_offset,
					      header->p_filesz, ELF_T_BYTE);
	struct cursor in =
		cursor_of(data ? (struct slice){ data->d_buf, data->d_size } : slice_of(""), false);

	cursor_u16(&in); /* the version, and the encoding of the pointer to .eh_frame */

	uint8_t count_encoding = cursor_u8(&in), table_encoding = cursor_u8(&in);

	if (count_encoding != DW_EH_PE_udata4 ||
	    table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return;
	cursor_u32(&in); /* that pointer */
	for (uint32_t count = cursor_u32(&in); count && in.left; count--) {
		ARRAY_PUSH(module->starts)->address = header->p_vaddr + (int32_t)cursor_u32(&in);
		cursor_u32(&in);
	}
}

static void read_segments(struct code_module *module)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(module->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*ARRAY_PUSH(module->segments) =
				(struct elf_segment){ header.p_vaddr, header.p_offset,
						      header.p_filesz };
		if (header.p_type == PT_GNU_EH_FRAME)
			read_starts(module, &header);
	}
}

static void read_symbols(struct code_module *module, int fd)
{
	struct symbol_table *symbols = &module->symbols;
	Elf_Scn *go_table = find_section(module->elf, ".gopclntab");

	if (!go_table)
		go_table = find_section(module->elf, ".data.rel.ro.gopclntab");
	module->is_go = symbols->keeps_versions =
		go_table || find_section(module->elf, ".go.buildinfo");

	bool has_all = symbol_table_read(symbols, module->elf, SHT_SYMTAB);

	if (module->debug_elf)
		has_all |= symbol_table_read(symbols, module->debug_elf, SHT_SYMTAB);
	if (!has_all)
		symbol_table_read(symbols, module->elf, SHT_DYNSYM);
	if (!has_all && find_section(module->elf, ".gnu_debugdata"))
		debug_file_visit_symbols(module->elf, fd, symbol_table_add, symbols);

	Elf_Data *data = go_table && !has_all ? elf_getdata(go_table, NULL) : NULL;

	if (data && data->d_buf)
		module->go_table = go_table_of((struct slice){ data->d_buf, data->d_size });
	go_table_add_symbols(&module->go_table, symbols);
	symbol_table_sort(symbols);
}

static void read_imports(struct code_module *module)
{
	Elf_Data *slots = elf_getdata(find_section(module->elf, ".rela.plt"), NULL);
	Elf_Scn *section = find_section(module->elf, ".dynsym");
	Elf_Data *symbols = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Rela slot;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header))
		return;
	for (int i = 0; gelf_getrela(slots, i, &slot); i++)
		if (gelf_getsym(symbols, (int)GELF_R_SYM(slot.r_info), &symbol))
			symbol_table_add(&module->imports,
					 elf_strptr(module->elf, header.sh_link, symbol.st_name),
					 &(GElf_Sym){ .st_info = STT_OBJECT,
						      .st_shndx = SHN_ABS,
						      .st_value = slot.r_offset });
	symbol_table_sort(&module->imports);
}

static Dwarf *read_dwarf(Elf *elf, int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0 || status.st_size > MAX_DEBUG_FILE_BYTES)
		return NULL;
	return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

/*
 * Every process runs in the C library and its loader. Their debug files take 0.15 s to expand, and
 * all that they add to the symbols is lines that nobody will change.
 */
static bool is_c_library(Elf *elf)
{
	Elf_Scn *section = find_section(elf, ".dynamic");
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Dyn entry;

	for (int i = 0; gelf_getshdr(section, &header) && gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag != DT_SONAME)
			continue;

		struct slice name = slice_of(elf_strptr(elf, header.sh_link, entry.d_un.d_val));

		return slice_starts_with(name, "libc.so.") || slice_starts_with(name, "libm.so.") ||
		       slice_starts_with(name, "ld-linux");
	}
	return false;
}

struct code_module *code_module_new(int fd, const char *path)
{
	AUTO(code_module) struct code_module *module = mem_new(1, sizeof(*module));
	GElf_Ehdr header;

	module->elf = open_elf(fd);
	if (!module->elf || !gelf_getehdr(module->elf, &header))
		return NULL;

	bool has_dwarf = find_section(module->elf, ".debug_info") ||
			 find_section(module->elf, ".zdebug_info");
	AUTO(fd) int debug_fd = has_dwarf ? -1 : debug_file_open(module->elf, fd, path);

	module->entry = header.e_entry;
	module->debug_elf = open_elf(debug_fd);
	read_segments(module);
	read_symbols(module, fd);
	if (header.e_machine == EM_AARCH64)
		read_imports(module);
	module->eh_frame = dwarf_getcfi_elf(module->elf);
	if (!module->debug_elf)
		module->dwarf = read_dwarf(module->elf, fd);
	else if (!is_c_library(module->elf))
		module->dwarf = read_dwarf(module->debug_elf, debug_fd);
	elf_cntl(module->elf, ELF_C_FDDONE);
	elf_cntl(module->debug_elf, ELF_C_FDDONE);
	return MOVE(module);
}

static void forget_rules(struct code_module *module)
{
	ARRAY_EACH(rules, module->rules)
		free(*rules);
	module->rules.count = 0;
	idmap_cleanup(&module->rules_at);
}

void code_module_free(struct code_module *module)
{
	if (!module)
		return;
	forget_rules(module);
	free(module->rules.items);
	source_lines_free(module->lines);
	if (module->eh_frame)
		dwarf_cfi_end(module->eh_frame);
	dwarf_end(module->dwarf);
	symbol_table_cleanup(&module->symbols);
	symbol_table_cleanup(&module->imports);
	free(module->starts.items);
	free(module->segments.items);
	elf_end(module->debug_elf);
	elf_end(module->elf);
	free(module);
}

bool code_module_address(const struct code_module *module, uint64_t offset, uint64_t *address)
{
	ARRAY_EACH(segment, module->segments) {
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool code_module_bias(const struct code_module *module, uint64_t start, uint64_t length,
		      uint64_t offset, uint64_t *bias)
{
	return elf_segments_bias(&module->segments, start, length, offset, bias);
}

const char *code_module_import(const struct code_module *module, uint64_t slot)
{
	return symbol_table_find(&module->imports, slot, &slot);
}

bool code_module_is_go(const struct code_module *module)
{
	return module->is_go;
}

static Dwarf_Frame *read_rules(const struct code_module *module, uint64_t address)
{
	Dwarf_Frame *rules = NULL;

	if (dwarf_cfi_addrframe(module->eh_frame, address, &rules) == 0 ||
	    dwarf_cfi_addrframe(dwarf_getcfi(module->dwarf), address, &rules) == 0)
		return rules;
	return NULL;
}

uint64_t code_module_function_start(const struct code_module *module, uint64_t address)
{
	const struct function_start *nearest = ARRAY_FLOOR(module->starts, address, address);
	uint64_t start;

	if (symbol_table_find(&module->symbols, address, &start))
		return start;

	/* Code that has no rules is no part of the function before it. */
	AUTO(mem) Dwarf_Frame *rules = nearest ? read_rules(module, address) : NULL;

	return rules ? nearest->address : 0;
}

/* On x86-64 the return address lies just above a Go function's frame. */
static enum unwind_step leave_go_frame(uint64_t size, const struct stack_copy *stack,
				       struct registers *registers)
{
	uint64_t slot = registers->values[REGISTER_SP] + size, return_address;

	if (!stack_copy_read(stack, slot, &return_address))
		return UNWIND_FAILED;
	registers->known = 0;
	registers_set(registers, REGISTER_SP, slot + sizeof(return_address));
	registers_set(registers, REGISTER_PC, return_address);
	return UNWIND_CALLER;
}

enum unwind_step code_module_step(struct code_module *module, uint64_t address,
				  const struct stack_copy *stack, struct registers *registers)
{
	uint32_t number = idmap_get(&module->rules_at, address);

	if (!number) {
		if (module->rules.count == MAX_CACHED_RULES)
			forget_rules(module);
		*ARRAY_PUSH(module->rules) = read_rules(module, address);
		number = module->rules.count;
		idmap_put(&module->rules_at, address, number);
	}

	Dwarf_Frame *rules = module->rules.items[number - 1];
	uint64_t size;

	if (rules)
		return call_frame_step(rules, stack, registers);
	if (CALLS_PUSH_RETURN_ADDRESS && go_table_frame_size(&module->go_table, address, &size))
		return leave_go_frame(size, stack, registers);
	return module->entry && address - module->entry < ENTRY_BYTES ? UNWIND_ROOT
								      : UNWIND_NO_RULES;
}

void code_module_frames(struct code_module *module, uint64_t address, source_frame_list *out)
{
	uint64_t start;
	const char *symbol = symbol_table_find(&module->symbols, address, &start);

	if (module->dwarf && !module->lines)
		module->lines = source_lines_new(module->dwarf);
	if (module->lines)
		source_lines_find(module->lines, address, out);
	else
		(void)ARRAY_PUSH(*out);

	struct source_frame *outermost = &out->items[out->count - 1];

	/* The symbol is the name that callers use: "read", where the source says "__libc_read". */
	if (symbol) {
		free(outermost->function);
		outermost->function =
			module->is_go ? go_table_source_name(symbol) : symbol_source_name(symbol);
	}
}

char *code_module_variable(const struct code_module *module, uint64_t address)
{
	uint64_t start;
	const char *symbol = symbol_table_find(&module->symbols, address, &start);

	if (!symbol)
		return NULL;

	AUTO(mem) char *name = symbol_source_name(symbol);
	char *dot = module->is_go ? NULL : strrchr(name, '.');

	/* gcc numbers a function's static variables: lock.0. */
	if (dot && dot != name && !dot[1 + strspn(dot + 1, "0123456789")])
		*dot = '\0';
	return address == start
		       ? MOVE(name)
		       : mem_printf("%s+%#llx", name, (unsigned long long)(address - start));
}
