-- The time from when a thread's timer was due until the thread ran, as `cyclictest` measures it. Percentiles are within 1%. Needs `--profile timers`.
CREATE TABLE timer_summary (
	recording_id INTEGER, -- The recording.
	utid INTEGER, -- The thread; NULL for the whole scope.
	count INTEGER, -- Wake-ups by a timer that the thread had set.
	mean_ns INTEGER, -- The mean time.
	p50_ns INTEGER, -- The median.
	p99_ns INTEGER, -- The 99th percentile.
	max_ns INTEGER, -- The longest.
	worst_ts INTEGER, -- When the timer of the longest was due.
	worst_late_ns INTEGER, -- The part of the longest until the timer woke the thread.
	worst_queue_ns INTEGER, -- The rest of it, waiting for a CPU.
	late_ns INTEGER, -- The sum of all such first parts.
	slack_ns INTEGER, -- How much of that the thread's timer slack allowed.
	queue_ns INTEGER -- The sum of all second parts.
);
