/* Gathers charges into findings, which are not priced yet. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/*
 * Appends a finding for each role of culprit whose charges of that kind could be worth the least
 * cost. In a job, the smaller ones together make one more.
 */
void groups_find(struct diagnosis *diagnosis, enum kind kind, finding_list *out);
/* Sets a finding's sums, culprit and times from its charges. */
void groups_describe(const struct diagnosis *diagnosis, struct finding *finding);
/* The most that splitting its work gains: with u idle CPUs, that takes 1 / (u + 1) of its time. */
double groups_split_gain_ns(const struct finding *finding);
/*
 * Whether the thread is a worker in a pool that can fill the CPUs. Its first and last tasks are no
 * serial steps, so they do not add up with those to a finding.
 */
bool groups_is_in_full_pool(const struct diagnosis *diagnosis, uint32_t utid);
