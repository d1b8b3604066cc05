/*
 * The bytes are decoded from first to last, because no jump shows the way to the cases of a switch
 * or to a handler of exceptions. On x86-64, data among the code, or an instruction that Capstone
 * does not know, would put that sweep out of step. So it must end on the last byte, each jump
 * within the function must land on an instruction, and none may take an address inside it.
 */
#include "common/symbols/machine_code.h"

#include <stdio.h>

#include "common/base/cleanup.h"
#include "common/base/cursor.h"
#include "common/symbols/capstone_library.h"

#define ARM64_INSTRUCTION_BYTES 4
/* A spin loop has at most this many instructions, and so many are decoded in search of it. */
#define SPIN_LOOP_INSTRUCTIONS 16
#define SPIN_SEARCH_INSTRUCTIONS 256

struct disassembler {
	csh handle;
	cs_insn *decoded;
	bool is_fixed;
	uint64_t pages[ARM64_REG_ENDING]; /* what adrp last put in each register */
};

static void disassembler_cleanup(struct disassembler *disassembler)
{
	if (disassembler->decoded)
		capstone.cs_free(disassembler->decoded, 1);
	if (disassembler->handle)
		capstone.cs_close(&disassembler->handle);
}

static bool disassembler_open(struct disassembler *disassembler, enum machine machine)
{
	bool is_x86 = machine == MACHINE_X86_64;

	if (machine_code_load_decoder(&(struct error){ 0 }) < 0 ||
	    capstone.cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
			     is_x86 ? CS_MODE_64 : CS_MODE_ARM, &disassembler->handle) != CS_ERR_OK)
		return false;
	capstone.cs_option(disassembler->handle, CS_OPT_DETAIL, CS_OPT_ON);
	disassembler->decoded = capstone.cs_malloc(disassembler->handle);
	return disassembler->decoded != NULL;
}

static uint64_t x86_reference(const struct disassembler *disassembler)
{
	const cs_insn *decoded = disassembler->decoded;

	for (size_t i = 0; i < decoded->detail->x86.op_count; i++) {
		const cs_x86_op *operand = &decoded->detail->x86.operands[i];

		if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
			return decoded->address + decoded->size + operand->mem.disp;
		if (operand->type == X86_OP_IMM && decoded->id == X86_INS_MOV &&
		    disassembler->is_fixed)
			return operand->imm;
	}
	return 0;
}

static bool is_vector_only(const cs_insn *decoded)
{
	const cs_x86_op *written = decoded->detail->x86.operands;

	if (decoded->id == X86_INS_VZEROUPPER)
		return true;
	/* The string comparisons write %ecx without naming it. */
	return written->type == X86_OP_REG && written->reg >= X86_REG_XMM0 &&
	       written->reg <= X86_REG_ZMM31 && decoded->id != X86_INS_VPCMPISTRI &&
	       decoded->id != X86_INS_VPCMPESTRI;
}

/* The kernel says "ax" for rax, and "x29" for fp. */
static void name_register(const struct disassembler *disassembler, unsigned reg, char name[4])
{
	const char *known = capstone.cs_reg_name(disassembler->handle, reg);

	if (strcmp(known, "fp") == 0 || strcmp(known, "lr") == 0)
		known = known[0] == 'f' ? "x29" : "x30";
	snprintf(name, 4, "%.3s", known + (known[0] == 'r' && known[1] >= 'a'));
}

static void find_x86_store(const struct disassembler *disassembler, struct register_store *out)
{
	const cs_x86_op *to = disassembler->decoded->detail->x86.operands, *from = to + 1;

	if (disassembler->decoded->id != X86_INS_MOV || to->type != X86_OP_MEM ||
	    from->type != X86_OP_REG || from->size != sizeof(uint64_t) || to->mem.disp ||
	    to->mem.index || to->mem.segment || !to->mem.base || to->mem.base == X86_REG_RIP ||
	    to->mem.base == X86_REG_RSP || disassembler->decoded->detail->x86.addr_size != 8)
		return;
	name_register(disassembler, to->mem.base, out->base);
	name_register(disassembler, from->reg, out->value);
}

static bool is_arm64_word(unsigned reg)
{
	return (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28) || reg == ARM64_REG_X29 ||
	       reg == ARM64_REG_X30;
}

static void find_arm64_store(const struct disassembler *disassembler, struct register_store *out)
{
	const cs_arm64_op *from = disassembler->decoded->detail->arm64.operands, *to = from + 1;

	if (to->type != ARM64_OP_MEM || to->mem.disp || to->mem.index ||
	    !is_arm64_word(to->mem.base) || !is_arm64_word(from->reg))
		return;
	name_register(disassembler, to->mem.base, out->base);
	name_register(disassembler, from->reg, out->value);
}

static void describe_x86(const struct disassembler *disassembler, struct instruction *out)
{
	const cs_insn *decoded = disassembler->decoded;
	const cs_x86_op *operand = decoded->detail->x86.operands;
	bool is_direct = operand->type == X86_OP_IMM;

	out->is_vector_only = is_vector_only(decoded);
	out->is_spin_hint = decoded->id == X86_INS_PAUSE;
	find_x86_store(disassembler, &out->store);
	if (decoded->id == X86_INS_RET)
		out->kind = INSTRUCTION_RETURN;
	else if (decoded->id == X86_INS_CALL)
		out->kind = INSTRUCTION_CALL;
	else if (!capstone.cs_insn_group(disassembler->handle, decoded, CS_GRP_JUMP))
		out->reference = x86_reference(disassembler);
	else if (is_direct)
		out->kind = decoded->id == X86_INS_JMP ? INSTRUCTION_JUMP : INSTRUCTION_BRANCH;
	else if (operand->type == X86_OP_MEM && operand->mem.index == X86_REG_INVALID)
		out->kind = INSTRUCTION_POINTER_JUMP;
	else
		out->kind = INSTRUCTION_COMPUTED_JUMP;
	if (out->kind == INSTRUCTION_POINTER_JUMP)
		out->slot = x86_reference(disassembler);
	if (is_direct && out->kind != INSTRUCTION_OTHER && out->kind != INSTRUCTION_RETURN)
		out->target = operand->imm;
}

/* An address takes two instructions: adrp for its page, and then add or ldr. */
static uint64_t arm64_reference(struct disassembler *disassembler)
{
	const cs_arm64_op *operands = disassembler->decoded->detail->arm64.operands;
	unsigned id = disassembler->decoded->id;
	uint64_t *pages = disassembler->pages;

	if (id == ARM64_INS_ADRP)
		pages[operands[0].reg] = operands[1].imm;
	if (id == ARM64_INS_ADR)
		return operands[1].imm;
	if (id == ARM64_INS_ADD && operands[2].type == ARM64_OP_IMM && pages[operands[1].reg])
		return pages[operands[1].reg] + operands[2].imm;
	if (id == ARM64_INS_LDR && operands[1].type == ARM64_OP_MEM && pages[operands[1].mem.base])
		return pages[operands[1].mem.base] + operands[1].mem.disp;
	return 0;
}

static void describe_arm64(struct disassembler *disassembler, struct instruction *out)
{
	const cs_arm64 *detail = &disassembler->decoded->detail->arm64;

	switch (disassembler->decoded->id) {
	case ARM64_INS_YIELD:
	case ARM64_INS_ISB:
	case ARM64_INS_WFE:
		out->is_spin_hint = true;
		return;
	case ARM64_INS_STR:
		find_arm64_store(disassembler, &out->store);
		return;
	case ARM64_INS_RET:
		out->kind = INSTRUCTION_RETURN;
		return;
	case ARM64_INS_BR:
		out->kind = INSTRUCTION_COMPUTED_JUMP;
		return;
	case ARM64_INS_BLR:
		out->kind = INSTRUCTION_CALL;
		return;
	case ARM64_INS_BL:
		out->kind = INSTRUCTION_CALL;
		break;
	case ARM64_INS_B:
		out->kind = detail->cc == ARM64_CC_INVALID ? INSTRUCTION_JUMP : INSTRUCTION_BRANCH;
		break;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		out->kind = INSTRUCTION_BRANCH;
		break;
	default:
		out->reference = arm64_reference(disassembler);
		return;
	}
	out->target = detail->operands[detail->op_count - 1].imm;
}

static bool sweep(const struct machine_code *code, instruction_list *out)
{
	AUTO(disassembler) struct disassembler disassembler = { .is_fixed = code->is_fixed };

	if (!disassembler_open(&disassembler, code->machine))
		return false;
	for (size_t done = 0; done < code->bytes.size;) {
		const uint8_t *bytes = (const uint8_t *)code->bytes.data + done;
		size_t left = code->bytes.size - done;
		uint64_t address = code->address + done;
		struct instruction *instruction = ARRAY_PUSH(*out);

		instruction->address = address;

		bool is_known = capstone.cs_disasm_iter(disassembler.handle, &bytes, &left,
							&address, disassembler.decoded);

		if (code->machine == MACHINE_ARM64) {
			if (is_known)
				describe_arm64(&disassembler, instruction);
			done += ARM64_INSTRUCTION_BYTES;
		} else if (is_known) {
			describe_x86(&disassembler, instruction);
			done += disassembler.decoded->size;
		} else {
			return false;
		}
	}
	return out->count > 0;
}

static int compare_address(const void *address, const void *instruction)
{
	return COMPARE(*(const uint64_t *)address,
		       ((const struct instruction *)instruction)->address);
}

static bool is_inside(const struct machine_code *code, uint64_t address)
{
	return address > code->address && address - code->address < code->bytes.size;
}

static bool is_in_step(const struct machine_code *code, const instruction_list *instructions)
{
	ARRAY_EACH(one, *instructions) {
		if (is_inside(code, one->reference))
			return false;
		if (is_inside(code, one->target) &&
		    !bsearch(&one->target, instructions->items, instructions->count, sizeof(*one),
			     compare_address))
			return false;
	}
	return true;
}

bool machine_code_decode(const struct machine_code *code, instruction_list *out)
{
	if (sweep(code, out) && (code->machine == MACHINE_ARM64 || is_in_step(code, out)))
		return true;
	out->count = 0;
	return false;
}

/* Yields the instruction's size, or 0 if there is none at that address. */
static size_t decode_at(struct disassembler *disassembler, const struct machine_code *code,
			uint64_t address, struct instruction *out)
{
	uint64_t offset = address - code->address;

	*out = (struct instruction){ .address = address };
	if (offset >= code->bytes.size)
		return 0;

	const uint8_t *bytes = (const uint8_t *)code->bytes.data + offset;
	size_t left = code->bytes.size - offset;

	if (!capstone.cs_disasm_iter(disassembler->handle, &bytes, &left, &address,
				     disassembler->decoded))
		return 0;
	if (code->machine == MACHINE_ARM64)
		describe_arm64(disassembler, out);
	else
		describe_x86(disassembler, out);
	return disassembler->decoded->size;
}

/* Follows both sides of each branch from `start`, in search of a way back that passes a hint. */
static bool is_on_spin_loop(struct disassembler *disassembler, const struct machine_code *code,
			    uint64_t start)
{
	struct way {
		uint64_t address;
		unsigned length;
		bool has_hint;
	} ways[SPIN_LOOP_INSTRUCTIONS + 2] = { { start, 0, false } };
	size_t count = 1;

	for (unsigned decoded = 0; count && decoded < SPIN_SEARCH_INSTRUCTIONS; decoded++) {
		struct way way = ways[--count];
		struct instruction one;

		if (way.address == start && way.has_hint)
			return true;

		size_t size = decode_at(disassembler, code, way.address, &one);

		if (!size || ++way.length > SPIN_LOOP_INSTRUCTIONS)
			continue;
		way.has_hint |= one.is_spin_hint;
		if (one.kind == INSTRUCTION_OTHER || one.kind == INSTRUCTION_BRANCH)
			ways[count++] =
				(struct way){ way.address + size, way.length, way.has_hint };
		if (one.kind == INSTRUCTION_JUMP || one.kind == INSTRUCTION_BRANCH)
			ways[count++] = (struct way){ one.target, way.length, way.has_hint };
	}
	return false;
}

bool machine_code_is_spinning(const struct machine_code *code, uint64_t address)
{
	static const char x86_pause[] = "\xf3\x90";
	size_t hint_bytes = code->machine == MACHINE_ARM64 ? ARM64_INSTRUCTION_BYTES : 2;
	AUTO(disassembler) struct disassembler disassembler = { 0 };
	struct instruction one;

	/* Most code has no hint near it, and needs no decoding. */
	if (code->machine == MACHINE_X86_64 &&
	    !memmem(code->bytes.data, code->bytes.size, x86_pause, hint_bytes))
		return false;
	if (!disassembler_open(&disassembler, code->machine))
		return false;
	return (decode_at(&disassembler, code, address, &one) && one.is_spin_hint) ||
	       (decode_at(&disassembler, code, address - hint_bytes, &one) == hint_bytes &&
		one.is_spin_hint) ||
	       is_on_spin_loop(&disassembler, code, address);
}

static bool is_among(uint8_t byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/*
 * Those kernels take the opcode of an AVX instruction for an ordinary one. vpor has that of jmp, so
 * it is skipped; vpxor has that of out, so it gets no probe. BMI's opcodes happen to be harmless.
 */
bool machine_code_takes_probe(const struct machine_code *code)
{
	enum {
		EVEX = 0x62,
		VEX3 = 0xc4,
		VEX2 = 0xc5
	};
	static const char lock_and_segments[] = "\xf0\x26\x2e\x36\x3e";
	static const char other_prefixes[] = "\x64\x65\x66\x67\xf2\xf3";
	static const char bmi_opcodes[] = "\xf0\xf2\xf3\xf5\xf6\xf7";
	struct cursor in = cursor_of(code->bytes, false);
	uint8_t first = cursor_u8(&in);

	if (code->machine != MACHINE_X86_64)
		return true;
	while (is_among(first, other_prefixes))
		first = cursor_u8(&in);
	if (first != VEX3)
		return first != VEX2 && first != EVEX && !is_among(first, lock_and_segments);
	cursor_u16(&in);
	return is_among(cursor_u8(&in), bmi_opcodes);
}
