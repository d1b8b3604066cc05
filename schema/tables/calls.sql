-- The calls as they were paired. The view `call` adds what the scheduler did during each.
CREATE TABLE _call (
	id INTEGER PRIMARY KEY,
	recording_id INTEGER,
	parent_id INTEGER,
	ts INTEGER,
	dur INTEGER,
	utid INTEGER,
	function TEXT,
	caller TEXT,
	depth INTEGER,
	args TEXT,
	result TEXT,
	is_span INTEGER,
	is_recursive INTEGER
);
