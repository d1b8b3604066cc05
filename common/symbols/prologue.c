#include "common/symbols/prologue.h"

#include "common/base/cursor.h"
#include "common/symbols/capstone_library.h"

#define DIRECT_CALL 0xe8
#define DIRECT_CALL_BYTES 5
/* Three bits of the next byte choose an instruction from this group. */
#define INDIRECT_GROUP 0xff
#define OPERATION_MASK 0x38
#define OPERATION_CALL 0x10

/* The caller frees the instructions with cs_free(). */
static size_t decode(const struct machine_code *code, cs_insn **out)
{
	csh handle;

	if (code->machine != MACHINE_X86_64 ||
	    machine_code_load_decoder(&(struct error){ 0 }) < 0 ||
	    capstone.cs_open(CS_ARCH_X86, CS_MODE_64, &handle))
		return 0;
	capstone.cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);

	size_t count = capstone.cs_disasm(handle, (const uint8_t *)code->bytes.data,
					  code->bytes.size, code->address, 0, out);

	capstone.cs_close(&handle);
	return count;
}

static bool is_register(const cs_x86_op *operand, x86_reg wanted)
{
	return operand->type == X86_OP_REG && operand->reg == wanted;
}

bool prologue_read(const struct machine_code *code, struct prologue *out)
{
	cs_insn *all = NULL;
	size_t count = decode(code, &all);
	bool has_frame = false, has_ended = false;

	*out = (struct prologue){ 0 };
	for (size_t i = 0; i < count; i++) {
		const cs_x86_op *operands = all[i].detail->x86.operands;
		unsigned id = all[i].id;
		bool moves_sp = is_register(operands, X86_REG_RSP) &&
				(id == X86_INS_SUB || id == X86_INS_ADD);

		has_ended |= id == X86_INS_CALL;
		if (!has_frame) {
			has_frame = id == X86_INS_MOV && is_register(operands, X86_REG_RBP) &&
				    is_register(&operands[1], X86_REG_RSP);
		} else if (id == X86_INS_PUSH) {
			out->size += has_ended ? 0 : sizeof(uint64_t);
		} else if (!moves_sp || operands[1].type != X86_OP_IMM) {
			out->grows |= is_register(operands, X86_REG_RSP);
		} else if (!has_ended) {
			/* gcc adds -128, as that is shorter than subtracting 128. */
			out->size +=
				(uint32_t)(id == X86_INS_SUB ? operands[1].imm : -operands[1].imm);
			has_ended = true;
		}
	}
	if (count)
		capstone.cs_free(all, count);
	return has_frame;
}

bool prologue_ends_in_call(const struct machine_code *code, uint64_t *target)
{
	const char *end = code->bytes.data + code->bytes.size;

	*target = 0;
	if (code->machine == MACHINE_X86_64 && code->bytes.size >= DIRECT_CALL_BYTES &&
	    (uint8_t)end[-DIRECT_CALL_BYTES] == DIRECT_CALL) {
		*target = code->address + code->bytes.size +
			  (int32_t)load_u32(end - sizeof(uint32_t), false);
		return true;
	}
	for (size_t size = 2; code->machine == MACHINE_X86_64 && size <= code->bytes.size; size++)
		if ((uint8_t)(end - size)[0] == INDIRECT_GROUP &&
		    ((end - size)[1] & OPERATION_MASK) == OPERATION_CALL)
			return true;
	return false;
}
