-- One of up to 200 equal parts of the wall time.
CREATE TABLE activity_bucket (
	recording_id INTEGER, -- The recording.
	bucket INTEGER, -- From 0.
	ts INTEGER, -- Its start.
	dur INTEGER -- Its length; the last may be shorter.
);

-- What a process of the scope did in one bucket. There is no row for nothing.
CREATE TABLE process_activity (
	upid INTEGER, -- The process.
	bucket INTEGER, -- As in `activity_bucket`.
	running REAL, -- The mean count of its threads on a CPU.
	runnable REAL, -- Waiting for a CPU.
	io REAL -- In `D` waits for storage.
);
