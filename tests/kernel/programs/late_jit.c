/* Runs code that it has made, and only then writes its perf-PID.map. Prints its pid. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
	/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
	static const char code[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
	void *page =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
	char path[64];

	memcpy(page, code, sizeof(code));
	while (clock() < CLOCKS_PER_SEC / 4)
		((void (*)(long))page)(1000000);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *map = fopen(path, "w");

	fprintf(map, "%p %#zx made at run time\n", page, sizeof(code));
	printf("%d\n", getpid());
	return fclose(map);
}
