/*
 * The function's first instructions say how far above the stack pointer its frame pointer is, and a
 * return address must lie just above that. If the frame has grown since, the stack is searched
 * upward. Unused parts of a frame still hold the return addresses of earlier calls, so the search
 * accepts only one that follows a call of this very function.
 */
#include "collector/samples/unwinder/frame_search.h"

#define PROLOGUE_BYTES 256
#define WORD_BYTES sizeof(uint64_t)

enum call_before {
	NO_CALL,
	SOME_CALL, /* through a pointer or a stub, or of a function that may have jumped here */
	THIS_CALL,
};

static enum call_before call_before(struct modules *modules, const struct code_space *space,
				    uint64_t return_address, const struct code_module *callee,
				    uint64_t callee_start)
{
	const struct code_mapping *mapping = code_space_find(space, return_address);
	char room[PROLOGUE_MAX_CALL_BYTES];
	uint64_t target;

	if (!mapping)
		return NO_CALL;

	struct code_place caller = code_place_in(modules, mapping, return_address);

	if (!caller.code)
		return SOME_CALL;

	struct machine_code code = code_place_read(&caller, sizeof(room), room, sizeof(room));

	if (!prologue_ends_in_call(&code, &target))
		return NO_CALL;
	return caller.code == callee && target == callee_start ? THIS_CALL : SOME_CALL;
}

bool frame_search_run(struct modules *modules, const struct code_space *space,
		      const struct code_place *place, const struct stack_copy *stack,
		      struct registers *registers)
{
	uint64_t start = code_module_function_start(place->code, place->address), return_address;
	struct site *site = place->site;

	if (start && !site->has_read_prologue) {
		uint64_t into = place->address - start;
		char room[PROLOGUE_BYTES];
		struct machine_code code =
			code_place_read(place, into, room, MIN(sizeof(room), into));

		site->has_frame_pointer = prologue_read(&code, &site->prologue);
		site->has_read_prologue = true;
	}
	if (!site->has_frame_pointer)
		return false;

	enum call_before needed = site->prologue.grows ? THIS_CALL : SOME_CALL;

	for (uint64_t fp = registers->values[REGISTER_SP] + site->prologue.size;
	     stack_copy_read(stack, fp + WORD_BYTES, &return_address); fp += WORD_BYTES) {
		if (call_before(modules, space, return_address, place->code, start) >= needed) {
			registers_set(registers, REGISTER_FP, fp);
			return true;
		}
		needed = THIS_CALL;
	}
	return false;
}
