/* Finds the causes of a service's stalls, and charges them and its pauses. */
#pragma once

#include "analyzer/analysis/blame/holds.h"
#include "analyzer/analysis/blame/pass.h"

/* Keeps the longest stalls, one for each process and time, and follows each back for its cause. */
int stalls_explain(const struct blame_pass *pass, struct store *store, struct error *err);
/*
 * A stall and a hold of one process in one period are one fault. It is a stall if that is rare, and
 * otherwise the hold. Call this before holds_charge().
 */
void stalls_charge(struct blame *blame, const struct survey *survey, hold_list *holds);

/* As in SQL. */
const char *stall_cause_name(enum stall_cause cause);
