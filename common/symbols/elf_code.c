#include "common/symbols/elf_code.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <unistd.h>

#include "common/base/cursor.h"

/* Bounds what a damaged symbol can have us allocate. */
#define MAX_FUNCTION_BYTES (16 * 1024 * 1024)
#define MAX_INSTRUCTION_BYTES 15
#define PLT_ENTRY_BYTES 16

struct pointer {
	uint64_t address, value;
	bool is_function; /* by its symbol, so not an IFUNC's resolver */
};

struct elf_code {
	int fd;
	const struct elf_file *file;
	bool is_fixed;
	code_range_list frames;		/* from .eh_frame, which strip leaves */
	ARRAY(struct pointer) pointers; /* into this file, which the loader fills in */
};

/*
 * On x86-64 and arm64, an entry begins with a 32-bit distance to its code and a 32-bit size. With
 * any other encoding, the result is not in the file's code.
 */
static void read_frames(struct elf_code *code, Elf *elf, Elf_Data *data, uint64_t address)
{
	const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
	Dwarf_CFI_Entry entry;
	uint64_t offset;

	for (Dwarf_Off at = 0; dwarf_next_cfi(ident, data, true, at, &at, &entry) == 0;) {
		if (dwarf_cfi_cie_p(&entry))
			continue;
		struct cursor in = cursor_of((struct slice){ (const char *)entry.fde.start,
							     entry.fde.end - entry.fde.start },
					     false);
		uint64_t start = address + (entry.fde.start - (const uint8_t *)data->d_buf) +
				 (int32_t)cursor_u32(&in);
		uint64_t size = cursor_u32(&in);

		if (!in.overrun && elf_file_offset(code->file, start, &offset))
			*ARRAY_PUSH(code->frames) = (struct code_range){ start, size, NULL };
	}
}

static void read_pointers(struct elf_code *code, Elf_Data *data, Elf_Data *symbols)
{
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		int number = (int)GELF_R_SYM(relocation.r_info);

		if (number && (!gelf_getsym(symbols, number, &symbol) || !symbol.st_shndx))
			continue;
		*ARRAY_PUSH(code->pointers) =
			(struct pointer){ relocation.r_offset,
					  (number ? symbol.st_value : 0) + relocation.r_addend,
					  number && GELF_ST_TYPE(symbol.st_info) == STT_FUNC };
	}
}

struct elf_code *elf_code_new(int fd, const struct elf_file *file)
{
	struct elf_code *code = mem_new(1, sizeof(*code));
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr file_header;
	GElf_Shdr header;
	size_t names = 0;

	code->fd = fd;
	code->file = file;
	code->is_fixed = gelf_getehdr(elf, &file_header) && file_header.e_type == ET_EXEC;
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
			continue;
		bool is_frames =
			slice_equals(slice_of(elf_strptr(elf, names, header.sh_name)), ".eh_frame");
		Elf_Data *data =
			is_frames || header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;

		if (!data || !data->d_buf)
			continue;
		if (is_frames)
			read_frames(code, elf, data, header.sh_addr);
		else
			read_pointers(code, data,
				      elf_getdata(elf_getscn(elf, header.sh_link), NULL));
	}
	elf_end(elf);
	return code;
}

void elf_code_free(struct elf_code *code)
{
	if (!code)
		return;
	free(code->frames.items);
	free(code->pointers.items);
	free(code);
}

/* The last function with a size that begins at or before `address`, by its best known name. */
static const struct elf_function *function_before(const struct elf_file *file, uint64_t address)
{
	const struct elf_function *functions = file->functions.items, *found = NULL;
	size_t low = 0, high = file->functions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (functions[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- > 0 && (!found || functions[low].address == found->address))
		if (functions[low].size)
			found = &functions[low];
	return found;
}

struct code_range elf_code_range_at(const struct elf_code *code, uint64_t address)
{
	const struct elf_function *function = function_before(code->file, address);

	if (function && address - function->address < function->size)
		return (struct code_range){ function->address, function->size, function->symbol };
	ARRAY_EACH(frame, code->frames)
		if (address - frame->address < frame->size)
			return *frame;
	return (struct code_range){ address, 0, NULL };
}

bool elf_code_decode(const struct elf_code *code, struct code_range range, instruction_list *out)
{
	uint64_t offset, last;

	if (!range.size || range.size > MAX_FUNCTION_BYTES ||
	    !elf_file_offset(code->file, range.address, &offset) ||
	    !elf_file_offset(code->file, range.address + range.size - 1, &last) ||
	    last - offset != range.size - 1)
		return false;

	AUTO(mem) char *bytes = mem_new(range.size, 1);
	const struct machine_code function = {
		MACHINE_NATIVE, { bytes, range.size }, range.address, code->is_fixed
	};

	return pread(code->fd, bytes, range.size, (off_t)offset) == (ssize_t)range.size &&
	       machine_code_decode(&function, out);
}

bool elf_code_takes_probe(const struct elf_code *code, uint64_t address)
{
	char bytes[MAX_INSTRUCTION_BYTES];
	uint64_t offset;
	ssize_t size = elf_file_offset(code->file, address, &offset)
			       ? pread(code->fd, bytes, sizeof(bytes), (off_t)offset)
			       : -1;

	return size > 0 && machine_code_takes_probe(&(struct machine_code){
				   .machine = MACHINE_NATIVE, .bytes = { bytes, size } });
}

/* Code that may be loaded anywhere takes an exported function's address from a table. */
static uint64_t follow_pointer(const struct elf_code *code, uint64_t address)
{
	ARRAY_EACH(pointer, code->pointers)
		if (pointer->address == address)
			return pointer->value;
	return address;
}

uint64_t elf_code_stub_target(const struct elf_code *code, uint64_t address)
{
	AUTO(array) instruction_list stub = { 0 };
	uint64_t slot = 0, loaded = 0;

	if (elf_code_range_at(code, address).symbol)
		return 0;
	elf_code_decode(code, (struct code_range){ address, PLT_ENTRY_BYTES, NULL }, &stub);
	/* On arm64 the entry loads its target, and jumps to that register. */
	ARRAY_EACH(instruction, stub) {
		loaded = instruction->reference ? instruction->reference : loaded;
		if (instruction->kind == INSTRUCTION_OTHER)
			continue;
		slot = instruction->kind == INSTRUCTION_COMPUTED_JUMP ? loaded : instruction->slot;
		break;
	}
	ARRAY_EACH(pointer, code->pointers)
		if (pointer->address == slot && pointer->is_function)
			return pointer->value;
	return 0;
}

void elf_code_implementations(const struct elf_code *code, uint64_t resolver, code_range_list *out)
{
	AUTO(array) instruction_list instructions = { 0 };

	elf_code_decode(code, elf_code_range_at(code, resolver), &instructions);
	ARRAY_EACH(instruction, instructions) {
		if (!instruction->reference)
			continue;
		uint64_t address = follow_pointer(code, instruction->reference);
		struct code_range range = elf_code_range_at(code, address);
		bool is_new = range.size && range.address == address && address != resolver;

		ARRAY_EACH(known, *out)
			is_new &= known->address != address;
		if (is_new)
			*ARRAY_PUSH(*out) = range;
	}
}
