-- A share of usable CPUs x wall time. The buckets sum exactly to the whole.
CREATE TABLE core_ledger (
	recording_id INTEGER, -- The recording.
	bucket TEXT, -- `used`, `outside`, `idle_while_queued`, `throttled`, `serial`, `disk`, `timer`, `network`, `outside_process` or `unknown`; `offline` if a CPU was.
	core_ns INTEGER -- CPUs x time.
);
