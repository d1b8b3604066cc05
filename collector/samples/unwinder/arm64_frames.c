#include "collector/samples/unwinder/arm64_frames.h"

#include "common/base/cursor.h"

#define INSTRUCTION_BYTES 4
#define STUB_BYTES 16
/* A caller with more code, or with more of its frame below its record, is not found. */
#define CALLER_BYTES (16 << 10)
#define RECORD_REACH_BYTES 1024
#define WORD_BYTES sizeof(uint64_t)
/* In a signal's frame, x0 to x30, sp and pc follow the siginfo and the head of the ucontext. */
#define SIGNAL_REGISTERS_AT (128 + 184)

/* `place` is in the instruction before a return address, or at an interrupted one. */
static bool is_signal_trampoline(const struct code_place *place)
{
	/* mov x8, #SYS_rt_sigreturn; svc #0 */
	static const char trampoline[] = "\x68\x11\x80\xd2\x01\x00\x00\xd4";
	char room[sizeof(trampoline) - 1];
	struct code_place next = *place;

	next.offset += place->offset % INSTRUCTION_BYTES != 0;
	return code_place_read(&next, 0, room, sizeof(room)).bytes.size == sizeof(room) &&
	       memcmp(room, trampoline, sizeof(room)) == 0;
}

static enum unwind_step leave_signal(const struct stack_copy *stack, struct registers *registers)
{
	uint64_t at = registers->values[REGISTER_SP] + SIGNAL_REGISTERS_AT, value;
	struct registers interrupted = { 0 };

	if (!registers_have(registers, REGISTER_SP))
		return UNWIND_FAILED;
	for (unsigned number = 0; number < REGISTER_COUNT; number++) {
		if (!stack_copy_read(stack, at + number * WORD_BYTES, &value))
			return UNWIND_FAILED;
		registers_set(&interrupted, number, value);
	}
	*registers = interrupted;
	return UNWIND_INTERRUPTED;
}

enum unwind_step arm64_frames_step(struct modules *modules, const struct code_space *space,
				   const struct code_place *place, const struct stack_copy *stack,
				   struct registers *registers)
{
	if (is_signal_trampoline(place))
		return leave_signal(stack, registers);
	if (!registers_have(registers, REGISTER_LINK))
		return UNWIND_NO_RULES;

	uint64_t link = registers->values[REGISTER_LINK] & CODE_ADDRESS_MASK, saved;
	const struct code_mapping *mapping = code_space_find(space, link);

	/* With a record, the link register is as it was saved, or else is from a call made here. */
	if (!mapping ||
	    (stack_copy_read(stack, registers->values[REGISTER_FP] + WORD_BYTES, &saved) &&
	     (saved & CODE_ADDRESS_MASK) == link))
		return UNWIND_NO_RULES;

	struct code_place caller = code_place_in(modules, mapping, link);

	if (caller.code == place->code &&
	    code_module_function_start(caller.code, caller.address) ==
		    code_module_function_start(place->code, place->address))
		return UNWIND_NO_RULES;
	registers->known &= 1ULL << REGISTER_FP;
	registers_set(registers, REGISTER_PC, link);
	return UNWIND_CALLER;
}

/* Reads from another address in the segment of `near`. */
static struct machine_code read_at(const struct code_place *near, uint64_t address, char *room,
				   size_t size)
{
	struct code_place place = *near;

	place.offset += address - place.address;
	place.address = address;
	return code_place_read(&place, 0, room, size);
}

/* Where the `bl` at that offset goes; 0 for any other instruction. */
static uint64_t call_target(const struct machine_code *code, size_t at)
{
	uint32_t word = at + INSTRUCTION_BYTES <= code->bytes.size
				? load_u32(code->bytes.data + at, false)
				: 0;

	/* Six bits of opcode, and a signed count of instructions. */
	return word >> 26 == 0x25 ? code->address + at + (int32_t)(word << 6) / 16 : 0;
}

static bool leads_to(const struct code_place *caller, uint64_t target,
		     const struct code_place *callee)
{
	AUTO(array) instruction_list stub = { 0 };
	char room[STUB_BYTES];

	if (caller->code == callee->code &&
	    target == code_module_function_start(callee->code, callee->address))
		return true;

	struct machine_code code = read_at(caller, target, room, sizeof(room));

	machine_code_decode(&code, &stub);
	ARRAY_EACH(instruction, stub)
		if (instruction->reference)
			return slice_equals(
				slice_of(code_module_import(caller->code, instruction->reference)),
				callee->name);
	return false;
}

/* The address after the only call of `callee` in the function at `start`, which is near `near`; or
 * 0. */
static uint64_t find_only_call(const struct code_place *near, uint64_t start,
			       const struct code_place *callee)
{
	char room[CALLER_BYTES];
	struct machine_code code = read_at(near, start, room, sizeof(room));
	uint64_t found = 0;

	for (size_t at = 0; at < code.bytes.size; at += INSTRUCTION_BYTES) {
		uint64_t target = call_target(&code, at);

		if (!target)
			continue;
		if (code_module_function_start(near->code, start + at) != start)
			return found;
		if (!leads_to(near, target, callee))
			continue;
		if (found)
			return 0;
		found = start + at + INSTRUCTION_BYTES;
	}
	return code_module_function_start(near->code, start + sizeof(room)) == start ? 0 : found;
}

/* The first place from `record` up whose second word is an address in code, which goes to *pc; or
 * 0. */
static uint64_t find_record(const struct code_space *space, const struct stack_copy *stack,
			    uint64_t record, uint64_t *pc)
{
	for (uint64_t end = record + RECORD_REACH_BYTES;
	     record < end && stack_copy_read(stack, record + WORD_BYTES, pc);
	     record += WORD_BYTES) {
		*pc &= CODE_ADDRESS_MASK;
		if (code_space_find(space, *pc))
			return record;
	}
	return 0;
}

/*
 * The caller's record holds its own return address, and the `bl` before that address says which
 * function the caller is. The record may be a stale one, so the caller must call this function, and
 * its rules must lead to that same address.
 */
bool arm64_frames_find_link(struct modules *modules, const struct code_space *space,
			    const struct code_place *place, const struct stack_copy *stack,
			    struct registers *registers)
{
	uint64_t pc = 0, record = find_record(space, stack, registers->values[REGISTER_SP], &pc);

	if (!record)
		return false;

	struct code_place outer = code_place_in(modules, code_space_find(space, pc), pc);
	char room[INSTRUCTION_BYTES];

	if (!outer.code)
		return false;

	struct machine_code call = code_place_read(&outer, sizeof(room), room, sizeof(room));
	uint64_t start = call_target(&call, 0);
	uint64_t link = start ? find_only_call(&outer, start, place) : 0;
	struct registers trial = *registers;

	registers_set(&trial, REGISTER_FP, record);
	if (!link || code_module_step(outer.code, link - 1, stack, &trial) != UNWIND_CALLER ||
	    trial.values[REGISTER_PC] != pc)
		return false;
	registers_set(registers, REGISTER_FP, record);
	registers_set(registers, REGISTER_LINK, link + pc - outer.address);
	return true;
}

/*
 * glibc is built by GCC, which puts the record at the bottom of a frame. Another compiler's frame
 * may have a stale record there, so a function that a program could call is left alone.
 */
bool arm64_frames_find_caller_record(const struct code_place *place, const struct stack_copy *stack,
				     struct registers *registers)
{
	const char *file = basename(place->mapping->file->path);
	uint64_t sp = registers->values[REGISTER_SP], next_record;
	bool is_internal = place->name[0] == '_' || slice_starts_with(slice_of(place->name), file);

	if (!slice_starts_with(slice_of(file), "libc.so") || !is_internal ||
	    !stack_copy_read(stack, sp, &next_record) || next_record <= sp ||
	    next_record - sp > stack->bytes.size)
		return false;
	registers_set(registers, REGISTER_FP, sp);
	return true;
}
