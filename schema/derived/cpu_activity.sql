-- What a CPU did in one bucket.
CREATE TABLE cpu_activity (
	recording_id INTEGER, -- The recording.
	cpu INTEGER, -- The CPU.
	bucket INTEGER, -- As in `activity_bucket`.
	busy REAL, -- The share of the time that it ran any thread.
	unknown REAL -- The share that is not known.
);
