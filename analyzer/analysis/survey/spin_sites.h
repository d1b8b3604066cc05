/* Tells from a sample whether its thread was spinning, and whether it waited for a lock. */
#pragma once

#include "analyzer/derive/samples.h"

enum spin_kind {
	SPIN_NONE,
	SPIN_WAIT, /* at a barrier, for work, or for something that is not known */
	SPIN_LOCK,
};

/* What each stack has been found to be. */
struct spin_sites;

/* Borrows `samples`. */
struct spin_sites *spin_sites_new(const struct samples *samples);
void spin_sites_free(struct spin_sites *sites);
DEFINE_AUTO(spin_sites)

enum spin_kind spin_sites_judge(struct spin_sites *sites, const struct sample *sample);
/* Of a blocked sample. */
bool spin_sites_waits_for_lock(struct spin_sites *sites, const struct sample *sample);
