#include "common/symbols/prologue.h"

#include <capstone.h>

#include "common/base/cursor.h"

#define DIRECT_CALL 0xe8
#define DIRECT_CALL_BYTES 5

/* Decodes up to `count` instructions, or with 0 all. The caller frees them with cs_free(). */
static size_t decode(const struct machine_code *code, size_t skipped, size_t count, cs_insn **out)
{
	csh handle;

	if (code->machine != MACHINE_X86_64 || cs_open(CS_ARCH_X86, CS_MODE_64, &handle))
		return 0;
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	count = cs_disasm(handle, (const uint8_t *)code->bytes.data + skipped,
			  code->bytes.size - skipped, code->address + skipped, count, out);
	cs_close(&handle);
	return count;
}

static bool is_register(const cs_x86_op *operand, x86_reg wanted)
{
	return operand->type == X86_OP_REG && operand->reg == wanted;
}

bool prologue_read(const struct machine_code *code, struct prologue *out)
{
	cs_insn *all = NULL;
	size_t count = decode(code, 0, 0, &all);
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
		cs_free(all, count);
	return has_frame;
}

bool prologue_ends_in_call(const struct machine_code *code, uint64_t *target)
{
	const char *end = code->bytes.data + code->bytes.size;
	bool is_call = false;

	*target = 0;
	if (code->machine == MACHINE_X86_64 && code->bytes.size >= DIRECT_CALL_BYTES &&
	    (uint8_t)end[-DIRECT_CALL_BYTES] == DIRECT_CALL) {
		*target = code->address + code->bytes.size +
			  (int32_t)load_u32(end - sizeof(uint32_t), false);
		return true;
	}
	for (size_t skipped = 0; !is_call && skipped < code->bytes.size; skipped++) {
		cs_insn *one;

		if (!decode(code, skipped, 1, &one))
			continue;
		is_call = one->id == X86_INS_CALL && skipped + one->size == code->bytes.size;
		cs_free(one, 1);
	}
	return is_call;
}
