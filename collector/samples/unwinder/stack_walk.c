#include "collector/samples/unwinder/stack_walk.h"

#include <stdio.h>

#include "collector/samples/call_site.h"
#include "collector/samples/system_calls.h"
#include "collector/samples/unwinder/arm64_frames.h"
#include "collector/samples/unwinder/frame_search.h"

#define JIT_NAME "[jit]"
#define UNKNOWN_NAME "[unknown]"
/* The code on each side of an instruction in which a spin loop is looked for. */
#define SPIN_REACH_BYTES 96
#define WORD_BYTES sizeof(uint64_t)

static bool is_spinning(const struct code_place *place, struct site *site)
{
	char room[2 * SPIN_REACH_BYTES];

	if (site->has_spin_verdict)
		return site->is_spinning;

	struct machine_code code = code_place_read(place, SPIN_REACH_BYTES, room, sizeof(room));

	site->has_spin_verdict = true;
	site->is_spinning = machine_code_is_spinning(&code, place->address);
	return site->is_spinning;
}

static void add_compiled_frames(struct stack_walk *walk, struct code_place *place, bool may_spin)
{
	struct site *site = modules_site(place->mapping->file, place->address, walk->writer);

	if (may_spin)
		walk->is_spinning = is_spinning(place, site);
	for (size_t i = 0; i < site->frames.count; i++)
		*ARRAY_PUSH(walk->frames) = site->numbers[i];
	place->site = site;
	place->name = site->frames.items[site->frames.count - 1].function;
}

/* This is JIT code, or else a file that could not be read. */
static void add_other_frame(struct stack_walk *walk, struct code_space *space,
			    struct code_place *place, uint64_t pc)
{
	const struct mapped_file *file = place->mapping->file;
	struct sample_frame frame = { .module = JIT_NAME };
	AUTO(mem) char *unnamed = NULL;

	frame.function = place->name = code_space_jit_name(space, pc, walk->modules->batch);
	if (!place->name && file) {
		unnamed = modules_unnamed_function(file, place->offset);
		frame.function = unnamed;
		frame.module = file->path;
	} else if (!place->name) {
		frame.function = JIT_NAME;
		frame.late_name = code_space_late_name(space, pc, &walk->last_late_name);
	}
	*ARRAY_PUSH(walk->frames) = sample_writer_frame(walk->writer, &frame);
}

/* A frame pointer leads to the caller's own, and then to the return address. */
static enum unwind_step follow_frame_pointer(const struct stack_copy *stack,
					     struct registers *registers)
{
	uint64_t fp = registers->values[REGISTER_FP], caller_fp, return_address;

	if (!registers_have(registers, REGISTER_FP) || fp % WORD_BYTES ||
	    !stack_copy_read(stack, fp, &caller_fp) ||
	    !stack_copy_read(stack, fp + WORD_BYTES, &return_address))
		return UNWIND_FAILED;
	registers->known = 0;
	registers_set(registers, REGISTER_FP, caller_fp);
	registers_set(registers, REGISTER_SP, fp + 2 * WORD_BYTES);
	/* On arm64 a frame may go on above those two words, so that is only a lower bound. */
	if (!CALLS_PUSH_RETURN_ADDRESS)
		registers->known &= ~(1ULL << REGISTER_SP);
	registers_set(registers, REGISTER_PC, return_address & CODE_ADDRESS_MASK);
	return UNWIND_CALLER;
}

/*
 * For each of its functions Python makes a stub, whose frame is one word and the return address.
 * Only from Python 3.13 is that word a frame pointer.
 */
static enum unwind_step leave_python_stub(const struct stack_copy *stack,
					  struct registers *registers)
{
	uint64_t sp = registers->values[REGISTER_SP], return_address;

	if (registers_have(registers, REGISTER_FP) && registers->values[REGISTER_FP] == sp)
		return follow_frame_pointer(stack, registers);
	if (!stack_copy_read(stack, sp + WORD_BYTES, &return_address))
		return UNWIND_FAILED;
	registers_set(registers, REGISTER_SP, sp + 2 * WORD_BYTES);
	registers_set(registers, REGISTER_PC, return_address);
	return UNWIND_CALLER;
}

/* Go's stacks begin in these, and its older compilers do not say so. */
static bool is_go_root(const struct code_place *place)
{
	static const char *const roots[] = { "runtime.goexit", "runtime.mstart", "runtime.rt0_go",
					     "runtime.mcall" };

	for (size_t i = 0; code_module_is_go(place->code) && i < LENGTH_OF(roots); i++)
		if (strcmp(place->name, roots[i]) == 0)
			return true;
	return false;
}

/* The caller of the function at `place` has a frame, but no address to name it by. */
static enum unwind_step pass_unknown_caller(struct stack_walk *walk, const struct code_place *place,
					    const struct stack_copy *stack,
					    struct registers *registers)
{
	struct sample_frame frame = { .function = UNKNOWN_NAME,
				      .module = place->mapping->file->path };

	if (!arm64_frames_find_caller_record(place, stack, registers))
		return UNWIND_FAILED;
	*ARRAY_PUSH(walk->frames) = sample_writer_frame(walk->writer, &frame);
	return follow_frame_pointer(stack, registers);
}

static enum unwind_step step(struct stack_walk *walk, const struct code_space *space,
			     const struct code_place *place, const struct stack_copy *stack,
			     struct registers *registers)
{
	if (!place->code)
		return CALLS_PUSH_RETURN_ADDRESS && slice_starts_with(slice_of(place->name), "py::")
			       ? leave_python_stub(stack, registers)
			       : follow_frame_pointer(stack, registers);
	if (is_go_root(place))
		return UNWIND_ROOT;

	enum unwind_step outcome = code_module_step(place->code, place->address, stack, registers);

	if (outcome == UNWIND_NEEDS_FP)
		return frame_search_run(walk->modules, space, place, stack, registers)
			       ? code_module_step(place->code, place->address, stack, registers)
			       : UNWIND_FAILED;
	if (outcome == UNWIND_NEEDS_LINK)
		return arm64_frames_find_link(walk->modules, space, place, stack, registers)
			       ? code_module_step(place->code, place->address, stack, registers)
			       : pass_unknown_caller(walk, place, stack, registers);
	if (outcome == UNWIND_NO_RULES && MACHINE_NATIVE == MACHINE_ARM64) {
		outcome = arm64_frames_step(walk->modules, space, place, stack, registers);
		/* A signal's trampoline has no name, and is no function of the program's. */
		if (outcome == UNWIND_INTERRUPTED)
			walk->frames.count -= place->site->frames.count;
	}
	return outcome == UNWIND_NO_RULES ? follow_frame_pointer(stack, registers) : outcome;
}

void stack_walk_run(struct stack_walk *walk, struct code_space *space,
		    const struct sample_message *sample, struct slice stack_bytes)
{
	struct registers registers = sample->registers;
	const struct stack_copy stack = { registers.values[REGISTER_SP], stack_bytes };
	bool in_user_code = !(sample->flags & (SAMPLE_IS_BLOCKED | SAMPLE_IN_KERNEL));
	/* A return address may lie in the next line or function, and so may the end of a syscall.
	 */
	enum unwind_step outcome = sample->call[0] ? UNWIND_CALLER : UNWIND_INTERRUPTED;

	walk->frames.count = 0;
	walk->is_spinning = false;
	while ((outcome == UNWIND_CALLER || outcome == UNWIND_INTERRUPTED) &&
	       walk->frames.count < SAMPLE_MAX_FRAMES && registers_have(&registers, REGISTER_PC)) {
		uint64_t pc = registers.values[REGISTER_PC] - (outcome == UNWIND_CALLER);
		uint64_t sp = registers.values[REGISTER_SP];
		const struct code_mapping *mapping = code_space_find(space, pc);
		bool is_innermost = !walk->frames.count;
		/* A function that calls no other may have no frame. */
		bool may_be_leaf = is_innermost || outcome == UNWIND_INTERRUPTED;

		if (!mapping)
			break;

		struct code_place place = code_place_in(walk->modules, mapping, pc);

		if (place.code)
			add_compiled_frames(walk, &place, is_innermost && in_user_code);
		else
			add_other_frame(walk, space, &place, pc);
		outcome = step(walk, space, &place, &stack, &registers);
		if (outcome == UNWIND_CALLER && registers.values[REGISTER_SP] < sp + !may_be_leaf)
			outcome = UNWIND_FAILED;
	}
	walk->is_cut = outcome != UNWIND_ROOT;
}

/* A file's variables follow its code, at the same distance as when it was linked. */
char *stack_walk_name_variable(struct stack_walk *walk, const struct code_space *space,
			       uint64_t address)
{
	const struct code_mapping *mapping = code_space_nearest(space, address);
	struct code_module *code =
		mapping && mapping->file ? modules_code_of(walk->modules, mapping->file) : NULL;
	uint64_t bias;
	char *name = code && code_module_bias(code, mapping->start, mapping->end - mapping->start,
					      mapping->offset, &bias)
			     ? code_module_variable(code, address - bias)
			     : NULL;

	return name ? name : mem_printf("0x%llx", (unsigned long long)address);
}

void stack_walk_name_call(struct stack_walk *walk, const struct code_space *space,
			  struct sample_message *sample)
{
	uint64_t pc = sample->registers.values[REGISTER_PC];
	const struct code_mapping *mapping = code_space_find(space, pc);
	char room[CALL_CODE_BYTES];

	if (!mapping || !mapping->file)
		return;

	struct code_place place = code_place_in(walk->modules, mapping, pc);
	struct slice code = code_place_read(&place, sizeof(room), room, sizeof(room)).bytes;
	const struct system_call *call =
		code.size == sizeof(room)
			? system_call_numbered(call_site_decode(code, &sample->registers))
			: NULL;

	if (call)
		snprintf(sample->call, sizeof(sample->call), "%s", call->name);
}
