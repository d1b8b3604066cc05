#include "analyzer/model/folders.h"

#include "common/base/hash.h"

const char *folders_label(const struct model *model, const struct exec *exec)
{
	if (!exec->cwd || !model->cwd)
		return exec->cwd;
	if (strcmp(exec->cwd, model->cwd) == 0)
		return NULL;

	size_t size = strlen(model->cwd);

	return strncmp(exec->cwd, model->cwd, size) == 0 && exec->cwd[size] == '/'
		       ? exec->cwd + size + 1
		       : exec->cwd;
}

void folders_find_twins(struct model *model)
{
	AUTO(idmap) struct idmap firsts = { 0 }; /* by command line */
	AUTO(mem) uint32_t *first_of = mem_new(model->execs.count, sizeof(*first_of));
	struct exec *execs = model->execs.items;

	/* The first of its like learns of a twin in one pass, and tells the rest in the next. */
	for (uint32_t at = 1; at < model->execs.count; at++) {
		if (!execs[at].cwd || !execs[at].arguments)
			continue;

		uint64_t key = hash_words(execs[at].arguments, execs[at].arguments_size);
		uint32_t first = idmap_get(&firsts, key);

		if (!first)
			idmap_put(&firsts, key, first = at);
		execs[first].has_twin |= strcmp(execs[first].cwd, execs[at].cwd) != 0;
		first_of[at] = first;
	}
	for (uint32_t at = 1; at < model->execs.count; at++)
		if (first_of[at])
			execs[at].has_twin = execs[first_of[at]].has_twin;
}
