#include "common/symbols/call_frame.h"

#include <dwarf.h>

#define MAX_OPERANDS 8

/* Compilers and the C library use few of DWARF's operators in call frames, and no branches. */
struct evaluation {
	const struct stack_copy *stack;
	const struct registers *registers;
	uint64_t cfa; /* the canonical frame address: the caller's stack pointer */
	uint64_t operands[MAX_OPERANDS];
	size_t count;
	bool is_value; /* the result is the register's value, and not where that was saved */
	bool lacks_fp;
};

static bool push(struct evaluation *state, uint64_t value)
{
	if (state->count == MAX_OPERANDS)
		return false;
	state->operands[state->count++] = value;
	return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
	if (registers_have(state->registers, number))
		return push(state, state->registers->values[number] + offset);
	state->lacks_fp = number == REGISTER_FP;
	return false;
}

static bool combine(struct evaluation *state, uint8_t operator)
{
	if (state->count < 2)
		return false;

	uint64_t right = state->operands[--state->count], left = state->operands[--state->count];

	switch (operator) {
	case DW_OP_plus:
		return push(state, left + right);
	case DW_OP_minus:
		return push(state, left - right);
	case DW_OP_mul:
		return push(state, left * right);
	case DW_OP_and:
		return push(state, left & right);
	case DW_OP_shl:
		return push(state, right < 64 ? left << right : 0);
	case DW_OP_ge:
		return push(state, (int64_t)left >= (int64_t)right);
	default:
		return false;
	}
}

static bool apply(struct evaluation *state, const Dwarf_Op *op)
{
	uint64_t *top = state->count ? &state->operands[state->count - 1] : NULL;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(state, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(state, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(state, op->number, op->number2);
	case DW_OP_regx:
		state->is_value = true;
		return push_register(state, op->number, 0);
	case DW_OP_call_frame_cfa:
		return push(state, state->cfa);
	case DW_OP_stack_value:
		state->is_value = true;
		return true;
	case DW_OP_plus_uconst:
		return push(state, op->number) && combine(state, DW_OP_plus);
	case DW_OP_deref:
		return top && stack_copy_read(state->stack, *top, top);
	default:
		return combine(state, op->atom);
	}
}

static bool evaluate(struct evaluation *state, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
	state->count = 0;
	state->is_value = false;
	for (size_t i = 0; i < count; i++)
		if (!apply(state, &ops[i]))
			return false;
	if (state->count)
		*result = state->operands[state->count - 1];
	return state->count;
}

enum recovery {
	RECOVERED,
	UNCHANGED,
	UNDEFINED,
	UNREADABLE,
};

static enum recovery recover(struct evaluation *state, Dwarf_Frame *rules, int number,
			     uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(rules, number, room, &ops, &count) < 0)
		return UNREADABLE;
	if (!count)
		return ops ? UNDEFINED : UNCHANGED;
	if (!evaluate(state, ops, count, value))
		return UNREADABLE;
	if (state->is_value || stack_copy_read(state->stack, *value, value))
		return RECOVERED;
	/* In an epilogue, the rules still give the slot of a register that has been popped. */
	return *value < state->stack->address ? UNCHANGED : UNREADABLE;
}

/* libdw calls some registers undefined where a compiler says nothing, and means unchanged. */
static void recover_register(struct evaluation *state, Dwarf_Frame *rules, int number,
			     struct registers *caller)
{
	uint64_t value;
	enum recovery recovery = recover(state, rules, number, &value);

	if (recovery == RECOVERED)
		registers_set(caller, number, value);
	else if (recovery != UNREADABLE && registers_have(state->registers, number))
		registers_set(caller, number, state->registers->values[number]);
}

/*
 * On arm64, following a frame pointer does not give the caller's stack pointer. But the caller's
 * frame pointer is where it saved the previous one, and the rules say how far below the CFA that
 * is.
 */
static bool find_cfa_from_record(struct evaluation *state, Dwarf_Frame *rules)
{
	Dwarf_Op room[3], *ops;
	size_t count;
	uint64_t offset;

	state->cfa = 0;
	if (CALLS_PUSH_RETURN_ADDRESS || !registers_have(state->registers, REGISTER_FP) ||
	    dwarf_frame_register(rules, REGISTER_FP, room, &ops, &count) < 0 || !count ||
	    ops->atom != DW_OP_call_frame_cfa || !evaluate(state, ops, count, &offset) ||
	    state->is_value)
		return false;
	state->cfa = state->registers->values[REGISTER_FP] - offset;
	return true;
}

enum unwind_step call_frame_step(Dwarf_Frame *rules, const struct stack_copy *stack,
				 struct registers *registers)
{
	struct evaluation state = { .stack = stack, .registers = registers };
	struct registers caller = { 0 };
	bool is_signal = false;
	int return_column = dwarf_frame_info(rules, NULL, NULL, &is_signal);
	uint64_t return_address = 0;
	Dwarf_Op *ops;
	size_t count;

	if (return_column < 0 || dwarf_frame_cfa(rules, &ops, &count) < 0)
		return UNWIND_FAILED;
	if (!evaluate(&state, ops, count, &state.cfa) && !find_cfa_from_record(&state, rules))
		return state.lacks_fp ? UNWIND_NEEDS_FP : UNWIND_FAILED;

	enum recovery recovery = recover(&state, rules, return_column, &return_address);

	if (recovery == UNDEFINED)
		return UNWIND_ROOT;
	if (recovery == UNCHANGED && return_column != REGISTER_PC) {
		if (!registers_have(registers, return_column))
			return UNWIND_NEEDS_LINK;
		return_address = registers->values[return_column];
	} else if (recovery != RECOVERED) {
		return UNWIND_FAILED;
	}
	if (!return_address)
		return UNWIND_ROOT;
	for (int number = 0; number < REGISTER_PC; number++)
		if (is_signal || (REGISTERS_PRESERVED >> number & 1))
			recover_register(&state, rules, number, &caller);
	registers_set(&caller, REGISTER_SP, state.cfa);
	registers_set(&caller, REGISTER_PC, return_address & CODE_ADDRESS_MASK);
	*registers = caller;
	return is_signal ? UNWIND_INTERRUPTED : UNWIND_CALLER;
}
