#include "collector/samples/call_in_proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

int call_in_proc_open(int32_t pid, int32_t tid)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/syscall", pid, tid);
	return open(path, O_RDONLY | O_CLOEXEC);
}

bool call_in_proc_read(int fd, struct call_in_proc *out)
{
	char text[256] = "";

	return pread(fd, text, sizeof(text) - 1, 0) > 0 && call_in_proc_parse(text, out);
}
