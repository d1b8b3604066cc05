-- The critical path, from its start to its end.
CREATE TABLE _path (
	recording_id INTEGER,
	ts INTEGER,
	dur INTEGER,
	utid INTEGER,
	state TEXT,
	wake_source TEXT
);

-- A step of the chain that bounds the wall time. The steps tile it, up to the end of the command, or of the selected process.
CREATE VIEW critical_path (
	recording_id, -- The recording.
	ts, -- The step's start.
	dur, -- Its length.
	utid, -- The thread that the rest was waiting for; NULL if that is not known.
	state, -- What it was doing, as in `thread_state`.
	wake_source -- What ended a blocked step: `timer`, `disk`, `network`, `irq`, `task` or `unknown`.
) AS
SELECT recording_id, ts, dur, utid, state, wake_source FROM _path ORDER BY rowid;
