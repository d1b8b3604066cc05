-- A diagnosis. docs/findings.md has each kind's rule. A healthy program has none.
CREATE TABLE finding (
	recording_id INTEGER, -- The recording.
	rank INTEGER, -- From 1, the most wall time at stake.
	kind TEXT, -- `serial`, `starved`, `oversubscribed`, `lock_contention`, `pipeline_bottleneck`, `straggler`, `sleep_polling`, `io_bound`, `throttled`, `pinned`, `fork_storm` or `external_wait`.
	cost_ns INTEGER, -- The wall time at stake.
	upid INTEGER, -- The culprit's process.
	utid INTEGER, -- The culprit.
	text TEXT, -- What happened, in a sentence.
	suggestion TEXT, -- What to try.
	evidence TEXT, -- The command that shows it, with FILE for the recording.
	confidence TEXT -- `high`; `medium` or `low` if part of the recording is unknown.
);
