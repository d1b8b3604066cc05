#include "collector/samples/call_in_proc.h"

#include <stdlib.h>
#include <string.h>

#define WORDS 8 /* six arguments, the stack pointer and the program counter */

bool call_in_proc_parse(const char *text, struct call_in_proc *out)
{
	uint64_t words[WORDS];
	size_t count = 0;
	char *at;

	*out = (struct call_in_proc){ .number = strtol(text, &at, 10) };
	while (*at == ' ' && count < WORDS)
		words[count++] = strtoull(at + 1, &at, 16);
	if (count < 2)
		return false;
	if (count == WORDS)
		memcpy(out->arguments, words, sizeof(out->arguments));
	out->sp = words[count - 2];
	out->pc = words[count - 1];
	return out->pc;
}
