#include "collector/checkpoint.h"

#include <sys/param.h>

#include "common/base/clock.h"

/* checkpoint_now() gives up when no drain has finished a round for this long. */
#define FLUSH_TIMEOUT_NS (5 * NS_PER_S)
/* While it waits, it looks for stranded threads this often. */
#define RESCUE_INTERVAL_MS 100

void checkpoint_wake_drains(struct recorder *recorder)
{
	drain_wake(recorder->drain, &recorder->online);
	probes_wake_drain(recorder->probes, &recorder->online);
}

void checkpoint_write(struct recorder *recorder)
{
	int64_t main_ts = drain_reached_ts(recorder->drain),
		calls_ts = probes_reached_ts(recorder->probes);
	int64_t ts = MIN(main_ts, calls_ts);

	if (ts <= MAX(recorder->checkpoint_ts, recorder->start_ts))
		return;
	recorder->checkpoint_ts = ts;
	recorder_write_notes(recorder);
	journal_add(recorder->journal, &(struct piece){ .kind = PIECE_CHECKPOINT, .ts = ts });
}

int64_t checkpoint_now(struct recorder *recorder)
{
	int64_t ts = clock_now_ns();

	checkpoint_wake_drains(recorder);
	for (int64_t progress_ts = ts;
	     recorder->checkpoint_ts < ts && clock_now_ns() - progress_ts < FLUSH_TIMEOUT_NS;) {
		if (wakeup_fd_wait(recorder->wakeup_fd, RESCUE_INTERVAL_MS)) {
			checkpoint_write(recorder);
			progress_ts = clock_now_ns();
		}
		recorder_rescue_threads(recorder);
	}
	return recorder->checkpoint_ts;
}
