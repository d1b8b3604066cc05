-- The rows of cpu_activity for the CPUs that a chart has room for.
CREATE TABLE _cpu_strip (
	recording_id INTEGER,
	cpu INTEGER,
	bucket INTEGER,
	busy REAL,
	unknown REAL
);
