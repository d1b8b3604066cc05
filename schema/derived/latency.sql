-- Whole waits for a CPU, of one thread of the scope or of all of them. Percentiles are within 1%.
CREATE TABLE delay_summary (
	recording_id INTEGER, -- The recording.
	utid INTEGER, -- The thread; NULL for the whole scope.
	kind TEXT, -- `wakeup`, from being woken; or `preemption`, from leaving a CPU while able to run.
	count INTEGER, -- How many.
	total_ns INTEGER, -- Their sum.
	min_ns INTEGER, -- The shortest.
	mean_ns INTEGER, -- Their mean.
	p50_ns INTEGER, -- Their median.
	p90_ns INTEGER, -- The 90th percentile.
	p99_ns INTEGER, -- The 99th.
	p999_ns INTEGER, -- The 99.9th.
	max_ns INTEGER -- The longest.
);

-- How many of the scope's waits for a CPU fell between two powers of two.
CREATE TABLE delay_histogram (
	recording_id INTEGER, -- The recording.
	low_ns INTEGER, -- At least this long.
	high_ns INTEGER, -- And shorter than this.
	wakeups INTEGER, -- After a wake-up.
	preemptions INTEGER -- After a preemption.
);
