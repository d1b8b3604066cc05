/*
 * A call ends at a return instruction: in the function, in its cold part, or in a function that it
 * jumps to. Others may call that function too, so the jump and its target get probes as well:
 *
 *	f:	test %edi,%edi		g:	call work	SITE_ARRIVAL
 *		jne g	SITE_JUMP		ret		SITE_RETURN
 *		ret	SITE_STAY, SITE_RETURN
 *
 * An arrival with no jump before it is somebody else's call. It shows that a call of f which is
 * still open at that stack pointer was left by an exception, and must not take g's return.
 *
 * A way out that has no probe costs only the duration of the calls that take it.
 */
#include "collector/probes/return_sites.h"

#include "collector/probes/entry_site.h"

/* Each function that is followed slows its other callers too. */
#define MAX_PARTS 12

struct part {
	struct code_range range;
	instruction_list instructions;
	bool is_own; /* the function itself, or its cold part */
};

struct search {
	const struct elf_code *code;
	struct return_sites *sites;
	struct part parts[MAX_PARTS];
	size_t part_count;
	struct return_sites_options options;
};

static void search_cleanup(struct search *search)
{
	for (size_t i = 0; i < MAX_PARTS; i++)
		free(search->parts[i].instructions.items);
}

static struct return_site *add_site(struct return_sites *sites, uint64_t address, unsigned role)
{
	struct return_site *found = NULL;

	ARRAY_EACH(site, sites->list)
		if (site->address == address)
			found = site;
	if (!found)
		found = ARRAY_PUSH(sites->list);
	found->address = address;
	found->roles |= role;
	sites->has_only_returns &= role == SITE_RETURN;
	return found;
}

static bool holds(const struct part *part, uint64_t address)
{
	return address - part->range.address < part->range.size;
}

static bool is_cold(struct code_range range)
{
	return range.symbol && strstr(range.symbol, ".cold");
}

/* A stub that jumps on to another file has no such instruction. */
static bool may_reach_return(const instruction_list *instructions)
{
	ARRAY_EACH(instruction, *instructions)
		if (instruction->kind == INSTRUCTION_RETURN ||
		    instruction->kind == INSTRUCTION_JUMP)
			return true;
	return false;
}

static struct part *add_part(struct search *search, struct code_range range, bool is_own)
{
	if (search->part_count == MAX_PARTS)
		return NULL;

	struct part *part = &search->parts[search->part_count];

	part->range = range;
	part->is_own = is_own;
	part->instructions.count = 0;
	if (!elf_code_decode(search->code, range, &part->instructions) ||
	    (!is_own && !is_cold(range) && !may_reach_return(&part->instructions)))
		return NULL;
	search->part_count++;
	return part;
}

/* False if the kernel cannot show whether the jump is taken. */
static bool add_jump(struct search *search, const struct part *from, const struct instruction *jump,
		     uint64_t arrival)
{
	const struct instruction *end = from->instructions.items + from->instructions.count;
	bool is_branch = jump->kind == INSTRUCTION_BRANCH;

	if (!elf_code_takes_probe(search->code, jump->address) ||
	    (is_branch &&
	     (jump + 1 == end || !elf_code_takes_probe(search->code, jump[1].address))))
		return false;
	add_site(search->sites, jump->address, SITE_JUMP)->target = arrival;
	if (is_branch)
		add_site(search->sites, jump[1].address, SITE_STAY);
	return true;
}

static void add_unseen_exit(struct search *search, const struct instruction *jump)
{
	search->sites->has_unseen_exit = true;
	if (search->options.is_allocator && jump->kind != INSTRUCTION_BRANCH &&
	    elf_code_takes_probe(search->code, jump->address))
		add_site(search->sites, jump->address, SITE_HANDOVER);
}

static void follow(struct search *search, const struct part *from, const struct instruction *jump,
		   uint64_t target)
{
	const struct part *to = holds(from, target) ? from : NULL;

	for (size_t i = 0; i < search->part_count && !to; i++)
		if (holds(&search->parts[i], target))
			to = &search->parts[i];

	struct code_range range = to ? to->range : elf_code_range_at(search->code, target);
	bool is_start = target == range.address && !is_cold(range);

	/* In a stripped file this is most likely a cold part, which jumps back or throws. */
	if (!to && !range.symbol && range.size && jump->kind == INSTRUCTION_BRANCH)
		return;
	if (!to && (is_start ? elf_code_takes_probe(search->code, range.address) : is_cold(range)))
		to = add_part(search, range, from->is_own && !is_start);
	if (!to || (to == search->parts && is_start && !from->is_own)) {
		add_unseen_exit(search, jump);
	} else if (is_start && to == search->parts) {
		/* Each turn of a loop that begins at the entry would otherwise be timed as a call.
		 */
		search->sites->is_unreadable |= !add_jump(search, from, jump, search->sites->entry);
	} else if (is_start) {
		search->sites->has_unseen_exit |= !add_jump(search, from, jump, target);
		add_site(search->sites, target, SITE_ARRIVAL);
	}
}

static bool is_peer(const struct return_sites_options *options, uint64_t address)
{
	for (size_t i = 0; i < options->peer_count; i++)
		if (options->peers[i] == address)
			return true;
	return false;
}

static void take_jump(struct search *search, const struct part *from,
		      const struct instruction *jump)
{
	uint64_t stubbed = search->options.is_allocator && !holds(from, jump->target)
				   ? elf_code_stub_target(search->code, jump->target)
				   : 0;
	uint64_t target = stubbed ? stubbed : jump->target;

	/* The loader may bind the PLT's entry to another file's function. */
	search->sites->has_unseen_exit |= stubbed != 0;
	if (is_peer(&search->options, target))
		search->sites->has_unseen_exit |= !add_jump(search, from, jump, target);
	else
		follow(search, from, jump, target);
}

static void search_part(struct search *search, const struct part *part)
{
	ARRAY_EACH(instruction, part->instructions) {
		if (instruction->kind == INSTRUCTION_RETURN)
			add_site(search->sites, instruction->address, SITE_RETURN);
		else if (instruction->kind == INSTRUCTION_POINTER_JUMP)
			add_unseen_exit(search, instruction);
		else if (instruction->kind == INSTRUCTION_JUMP ||
			 instruction->kind == INSTRUCTION_BRANCH)
			take_jump(search, part, instruction);
		else if (search->options.wants_stores && *instruction->store.base)
			add_site(search->sites, instruction->address, SITE_STORE)->store =
				instruction->store;
	}
}

static bool grows_stack(const struct elf_code *code, const struct instruction *instruction)
{
	const char *callee = instruction->kind == INSTRUCTION_CALL && instruction->target
				     ? elf_code_range_at(code, instruction->target).symbol
				     : NULL;

	return slice_starts_with(slice_of(callee), "runtime.morestack");
}

/*
 * A Go function begins by checking for room on its stack. With too little, or when it is asked to
 * yield, it branches to a call of morestack and then starts again. A call counts from after that
 * check, and the way back to the start is left out.
 */
static void skip_stack_check(struct search *search)
{
	instruction_list *instructions = &search->parts[0].instructions;
	size_t growth = instructions->count;
	uint64_t slow_path = 0;

	while (growth > 0 && instructions->items[growth - 1].kind != INSTRUCTION_CALL)
		growth--;
	if (!growth || !grows_stack(search->code, &instructions->items[growth - 1]))
		return;
	instructions->count = growth;
	ARRAY_EACH(instruction, *instructions) {
		if (instruction->kind != INSTRUCTION_BRANCH)
			continue;
		if (slow_path && instruction->target != slow_path)
			break;
		slow_path = instruction->target;
		if (elf_code_takes_probe(search->code, instruction[1].address))
			search->sites->entry = instruction[1].address;
		else
			search->sites->is_unreadable = true;
	}
}

void return_sites_find(const struct elf_code *code, uint64_t function,
		       struct return_sites_options options, struct return_sites *out)
{
	AUTO(search)
	struct search search = { .code = code, .sites = out, .options = options };
	struct code_range range = elf_code_range_at(code, function);

	out->entry = entry_site_find(code, function);
	out->has_only_returns = true;
	out->is_unreadable = range.address != function || !add_part(&search, range, true);
	if (!out->is_unreadable && options.is_go)
		skip_stack_check(&search);
	for (size_t i = 0; i < search.part_count; i++)
		search_part(&search, &search.parts[i]);

	bool returns = false;

	if (out->is_unreadable)
		out->list.count = 0;
	ARRAY_EACH(site, out->list)
		returns |= site->roles & SITE_RETURN;
	ARRAY_EACH(instruction, search.parts[0].instructions)
		out->has_unseen_exit |= !returns && instruction->kind == INSTRUCTION_COMPUTED_JUMP;
	/* An event needs a site; and an entry that is filtered out is somebody else's call too. */
	if (options.has_filter || !out->list.count)
		add_site(out, out->entry, SITE_ARRIVAL);
}

void return_sites_cleanup(struct return_sites *sites)
{
	free(sites->list.items);
}
