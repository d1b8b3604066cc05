#include "common/base/cpulist.h"

#include <ctype.h>
#include <stdlib.h>

static bool take_cpu(const char **text, unsigned long *cpu)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*cpu = strtoul(*text, &end, 10);
	*text = end;
	return *cpu < MAX_CPUS;
}

bool cpulist_parse(struct cpulist *list, const char *text)
{
	*list = (struct cpulist){ 0 };
	while (*text && *text != '\n') {
		unsigned long first, last;

		if (!take_cpu(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_cpu(&text, &last) || last < first)
				return false;
		}
		while (first <= last)
			cpulist_add(list, first++);
		text += *text == ',';
	}
	return true;
}

void cpulist_format(const struct cpulist *list, struct buffer *out)
{
	const char *separator = "";

	for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++) {
		unsigned first = cpu;

		if (!cpulist_has(list, cpu))
			continue;
		while (cpulist_has(list, cpu + 1))
			cpu++;
		buffer_printf(out, "%s%u", separator, first);
		if (cpu > first)
			buffer_printf(out, "-%u", cpu);
		separator = ",";
	}
}

unsigned cpulist_count(const struct cpulist *list)
{
	unsigned count = 0;

	for (size_t i = 0; i < LENGTH_OF(list->words); i++)
		count += __builtin_popcountll(list->words[i]);
	return count;
}
