/* The detectors. Each is in a file of its name, and adds what it finds to the evidence. */
#pragma once

#include "analyzer/analysis/findings/teams.h"

/* Less wall time at stake than this share is no finding, unless a detector says otherwise. */
#define NOTABLE_SHARE 0.1

int detect_throttled(struct evidence *evidence, struct error *err);
int detect_starved(struct evidence *evidence, struct error *err);
void detect_pinned(struct evidence *evidence);
void detect_fork_storm(struct evidence *evidence);
void detect_pipeline_bottleneck(struct evidence *evidence, const struct team *team);
void detect_lock_contention(struct evidence *evidence, const struct team *team);
void detect_straggler_in_team(struct evidence *evidence, const struct team *team);
void detect_straggler(struct evidence *evidence);
void detect_io_bound(struct evidence *evidence);
void detect_sleep_polling(struct evidence *evidence);
int detect_external_wait(struct evidence *evidence, struct error *err);
int detect_oversubscribed(struct evidence *evidence, struct error *err);
void detect_serial(struct evidence *evidence);
