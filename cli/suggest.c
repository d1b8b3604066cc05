#include "cli/suggest.h"

#include <ctype.h>

#include "common/base/compiler.h"

#define MAX_WORD 40

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(struct slice a, struct slice b)
{
	size_t cost[MAX_WORD + 1][MAX_WORD + 1] = { 0 };

	for (size_t i = 0; i <= a.size; i++) {
		for (size_t j = 0; j <= b.size; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			size_t best = cost[i - 1][j - 1] + !same(a.data[i - 1], b.data[j - 1]);

			best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && same(a.data[i - 1], b.data[j - 2]) &&
			    same(a.data[i - 2], b.data[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a.size][b.size];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	struct slice typed = suggestion->typed, word = slice_of(candidate);

	if (typed.size < 2 || typed.size > MAX_WORD || word.size > MAX_WORD)
		return;
	bool abbreviates = strncmp(candidate, typed.data, typed.size) == 0;
	size_t distance = abbreviates ? 1 : edit_distance(typed, word);

	if (distance > (typed.size < 6 ? 1U : 2U))
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}
