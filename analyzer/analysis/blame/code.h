/*
 * Charges stack samples with what their threads are blamed for, so that findings can name code. A
 * wait borrows only from earlier ones: code/sampled_waits.h looks both ways, but needs another
 * walk.
 */
#pragma once

#include "analyzer/analysis/blame/code_log.h"

/* Waits of one source are alike if their lengths are in the same power of four. */
#define WAIT_LENGTHS 16

struct code_thread {
	const struct sample *first, *next_run, *next_wait, *end;
	/* The latest sampled wait of each sort; NULL before the first. */
	const struct sample *(*like)[WAIT_LENGTHS];
};

struct code_pass {
	const struct survey *survey;
	struct sample_charge *charges;
	struct code_thread *threads; /* by utid; NULL if there are no samples */
	struct code_log *log;	     /* if not NULL, it takes the place of the charges */
};

/* `code` is zeroed. The charges are left in `blame`. */
void code_pass_begin(struct code_pass *code, const struct survey *survey, struct blame *blame);
void code_pass_cleanup(struct code_pass *code);
/* For a later shard, once it has passed the steps up to log->edge_ts. It borrows the log. */
void code_pass_begin_log(struct code_pass *code, struct code_log *log);
/* Takes an entry of such a log, with the charge that it has in the whole. */
void code_pass_take_entry(struct code_pass *code, size_t sample, struct sample_charge charge);

/* Charges the thread's running samples in that time, each with its period times `weight`. */
void code_pass_charge_work(struct code_pass *code, uint32_t utid, int64_t from_ts, int64_t to_ts,
			   struct sample_charge weight);
/* The thread has held a lock from then until the last of its work that was charged. */
void code_pass_confirm_hold(struct code_pass *code, uint32_t utid, int64_t from_ts);
/*
 * Takes the end of each wait of the focus. Its charge, if that has any weight, goes to the wait's
 * own sample, or else to that of the thread's last wait like it.
 */
void code_pass_charge_wait(struct code_pass *code, const struct step *step,
			   struct sample_charge charge);
