/* A file that is one job's output and a later job's argument is a dependency. So is a crate. */
#include "analyzer/analysis/survey/internal.h"
#include "common/base/hash.h"

static uint64_t hash_of(const char *path)
{
	return hash_words(path, strlen(path));
}

void inputs_find(struct survey *survey, uint32_t utid, char *cmdline, struct idmap *makers)
{
	struct thread_facts *job = &survey->threads[utid];
	bool is_next_output = false;

	for (char *word; (word = strsep(&cmdline, " ;<="));) {
		/* A redirection may name its descriptor, as 2> and &> do. */
		word += strchr("12&", *word ?: ' ') && word[1] == '>';

		const char *path = word + strspn(word, ">");
		bool is_output = is_next_output || path != word;

		if (*word)
			is_next_output = !*path || strcmp(word, "-o") == 0 ||
					 strcmp(word, "--crate-name") == 0;
		if (!*path || strncmp(path, "/dev/", strlen("/dev/")) == 0)
			continue;

		/* A job that changed its folder spells the path otherwise, so the last part will
		 * do. */
		uint64_t whole = hash_of(path), last = hash_of(basename(path));
		uint32_t maker = idmap_get(makers, whole) ?: idmap_get(makers, last);

		if (is_output) {
			idmap_put(makers, whole, utid);
			idmap_put(makers, last, utid);
		} else if (maker && survey->threads[maker].end_ts <= job->start_ts) {
			*ARRAY_PUSH(job->inputs) = maker;
		}
	}
}
