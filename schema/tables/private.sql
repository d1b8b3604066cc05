-- The ranges of the ids in a recording's timeline. Its utids count from 1, and utid_base is added.
CREATE TABLE _extent (
	recording_id INTEGER PRIMARY KEY,
	utid_base INTEGER,
	utid_limit INTEGER,
	upid_limit INTEGER,
	cpu_limit INTEGER
);

-- The timeline, in the encoding of analyzer/timeline/codec.c. ts is that of the first change.
CREATE TABLE _chunk (recording_id INTEGER, number INTEGER, ts INTEGER, data BLOB);
CREATE INDEX _chunk_by_number ON _chunk (recording_id, number, ts);

-- Corrections to a chunk, to apply in the order of their rowids.
CREATE TABLE _patch (recording_id INTEGER, number INTEGER, data BLOB);
CREATE INDEX _patch_by_number ON _patch (recording_id, number);

-- Every state in force before a chunk, so that a walk can begin there. ts is of the last change.
CREATE TABLE _keyframe (recording_id INTEGER, number INTEGER, ts INTEGER, data BLOB);
CREATE INDEX _keyframe_by_ts ON _keyframe (recording_id, ts, number);

-- What is known of a change beyond its own fields. The timeline refers to it by id.
CREATE TABLE _context (id INTEGER PRIMARY KEY, recording_id INTEGER, interrupt TEXT, disk_request TEXT);

-- Each table and view of schema/derived/ that is here, and the derivation's version that made it.
CREATE TABLE _definition (name TEXT PRIMARY KEY, derivation TEXT, version INTEGER);

-- The derivations whose tables are filled.
CREATE TABLE _derived (name TEXT PRIMARY KEY);

-- In a cache, the identity of the file that it was loaded from.
CREATE TABLE _cache (key TEXT);
