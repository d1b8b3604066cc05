/* simulate < SCRIPT: prints the events of a script (tests/support/simulator.h) as JSON Lines. */
#include <stdio.h>

#include "analyzer/ingest/jsonl/writer.h"
#include "common/base/cleanup.h"
#include "tests/support/simulator.h"

static void print(void *sequence, const struct event *event)
{
	AUTO(buffer) struct buffer line = { 0 };

	jsonl_add_event(&line, (*(int64_t *)sequence)++, event);
	fputs(line.data, stdout);
}

int main(void)
{
	AUTO(mem) char *script = NULL;
	AUTO(array) simulated_list accounts = { 0 };

	if (getdelim(&script, &(size_t){ 0 }, '\0', stdin) < 0)
		return 2;
	simulate(script, print, &(int64_t){ 0 }, &accounts);
	return 0;
}
