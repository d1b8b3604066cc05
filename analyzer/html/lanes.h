/* The rows of the page's timeline, which other threads prepare while the page's queries run. */
#pragma once

#include <stdio.h>

#include "analyzer/store/store.h"

struct lanes;

/*
 * The table shown_thread, which schema/page/shown.sql makes, must exist. The caller frees *out in
 * any case, and before the store.
 */
int lanes_start(struct store *store, struct lanes **out, struct error *err);
int lanes_finish(struct lanes *lanes, struct error *err);
/* Writes the members "grain_ns", "lanes", "cpu_lanes" and "delays" of finished lanes. */
void lanes_write(const struct lanes *lanes, FILE *stream);
void lanes_free(struct lanes *lanes);
DEFINE_AUTO(lanes)
