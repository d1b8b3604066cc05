/* The working folders of processes, as labels show them. */
#pragma once

#include "analyzer/model/model.h"

/*
 * The exec's folder, from the one that the command was run in if it is below that. NULL if it is
 * that folder, or is not known.
 */
const char *folders_label(const struct model *model, const struct exec *exec);
/* Sets has_twin for each exec whose command line was also run in another folder. */
void folders_find_twins(struct model *model);
