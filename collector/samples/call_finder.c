#include "collector/samples/call_finder.h"

#include <errno.h>
#include <stdio.h>

#include "collector/os/memory.h"
#include "collector/samples/call_in_proc.h"
#include "collector/samples/call_site.h"
#include "common/base/hash.h"

/* So many samples go without their call before kallsyms is worth reading, */
#define SAMPLES_WORTH_KALLSYMS 1000
/* but a wait counts for this many, as reports name it by its call. */
#define WAIT_WEIGHT 50
/*
 * A process that is already gone did not wait for long, and the unwinder finds most of its calls in
 * its files. It counts, for the objects' sake, once this part of all are such.
 */
#define GONE_PARTS 3
/* A shorter kernel stack is cut, and may be the same for several calls. */
#define LEAST_STACK_BYTES (6 * sizeof(uint64_t))
#define MAX_KNOWN_STACKS 4096

void call_finder_cleanup(struct call_finder *finder)
{
	free(finder->kernel.items);
	idmap_cleanup(&finder->number_of_stack);
}

/* A handler that ends by jumping to a helper leaves only the helper on the stack. */
static const struct system_call *call_handled_by(const char *function)
{
	static const char *const prefixes[] = { "__x64_sys_", "__arm64_sys_", "__se_sys_",
						"__do_sys_",  "ksys_",	      "__sys_" };
	static const char *const helpers[] = { "do_readv", "do_writev", "do_preadv", "do_pwritev" };

	for (size_t i = 0; i < LENGTH_OF(prefixes); i++)
		if (slice_starts_with(slice_of(function), prefixes[i]))
			return system_call_named(function + strlen(prefixes[i]));
	for (size_t i = 0; i < LENGTH_OF(helpers); i++)
		if (strcmp(function, helpers[i]) == 0)
			return system_call_named(function + strlen("do_"));
	return NULL;
}

void call_finder_add_symbol(struct call_finder *finder, char *line)
{
	char *type;
	uint64_t address = strtoull(line, &type, 16);
	struct kernel_function *last =
		finder->kernel.count ? &finder->kernel.items[finder->kernel.count - 1] : NULL;

	if (!address || strlen(type) < 4 || (last && address < last->address))
		return;
	type[3 + strcspn(type + 3, ".\t\n")] = '\0';

	const struct system_call *call = call_handled_by(type + 3);

	if (last && address == last->address)
		last->call = last->call ? last->call : call;
	else if (call || (last && last->call))
		*ARRAY_PUSH(finder->kernel) = (struct kernel_function){ address, call };
}

static void read_kernel(struct call_finder *finder)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	AUTO(mem) char *line = NULL;

	finder->has_read_kernel = true;
	if (!symbols)
		return;
	for (size_t room = 0; getline(&line, &room, symbols) > 0 && !strstr(line, " _etext\n");)
		call_finder_add_symbol(finder, line);
	fclose(symbols);
}

/* The outermost handler is the call; it may use another's helper. */
static const struct system_call *find_in_kernel(const struct call_finder *finder,
						struct slice stack)
{
	for (size_t end = stack.size; end; end -= sizeof(uint64_t)) {
		uint64_t address;

		memcpy(&address, stack.data + end - sizeof(address), sizeof(address));

		const struct kernel_function *function =
			ARRAY_FLOOR(finder->kernel, address, address - 1);

		if (function && function->call && address < (uint64_t)PERF_CONTEXT_MAX)
			return function->call;
	}
	return NULL;
}

/* Yields -1 unless the thread is blocked in that same call now. */
static long ask_proc(int32_t tid, const struct registers *registers)
{
	AUTO(fd) int fd = call_in_proc_open(tid, tid);
	struct call_in_proc now;
	uint64_t arguments[3];

	call_site_get_arguments(registers, arguments);
	if (!call_in_proc_read(fd, &now))
		return -1;
	return now.pc == registers->values[REGISTER_PC] &&
			       now.sp == registers->values[REGISTER_SP] &&
			       now.arguments[0] == arguments[0]
		       ? now.number
		       : -1;
}

static int64_t weight_of(const struct perf_record *sample)
{
	return sample->is_blocked ? WAIT_WEIGHT : 1;
}

static bool is_worth_kallsyms(const struct call_finder *finder)
{
	bool counts_gone = finder->gone_samples * GONE_PARTS > finder->call_samples;

	return finder->unexplained_samples + (counts_gone ? finder->gone_samples : 0) >
	       SAMPLES_WORTH_KALLSYMS;
}

bool call_finder_may_be_in_call(const struct perf_record *sample, const struct registers *registers)
{
	return (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	       call_site_may_be_in_call(registers);
}

const struct system_call *call_finder_find(struct call_finder *finder,
					   const struct perf_record *sample,
					   const struct user_state *state)
{
	const struct registers *registers = &state->registers;
	char code[CALL_CODE_BYTES];

	if (!call_finder_may_be_in_call(sample, registers))
		return NULL;

	finder->call_samples += weight_of(sample);

	const struct system_call *call = find_in_kernel(finder, state->kernel_stack);
	uint64_t key = hash_bytes(state->kernel_stack.data, state->kernel_stack.size);
	long number = (long)idmap_get(&finder->number_of_stack, key) - 1;

	if (call || number >= 0)
		return call ? call : system_call_numbered(number);

	bool is_alive = memory_read(sample->tid, registers->values[REGISTER_PC] - sizeof(code),
				    code, sizeof(code)) == sizeof(code);

	if (is_alive)
		number = call_site_decode((struct slice){ code, sizeof(code) }, registers);
	if (number < 0 && is_alive && sample->is_blocked)
		number = ask_proc(sample->tid, registers);
	if (number >= 0 && sample->is_blocked && state->kernel_stack.size >= LEAST_STACK_BYTES &&
	    finder->number_of_stack.count < MAX_KNOWN_STACKS)
		idmap_put(&finder->number_of_stack, key, (uint32_t)MIN(number, INT32_MAX) + 1);
	if (number >= 0)
		return system_call_numbered(number);
	*(is_alive ? &finder->unexplained_samples : &finder->gone_samples) += weight_of(sample);
	if (!finder->has_read_kernel && is_worth_kallsyms(finder))
		read_kernel(finder);
	return find_in_kernel(finder, state->kernel_stack);
}
