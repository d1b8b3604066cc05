-- The scheduler's part in each call of the focus.
CREATE TABLE _call_time (
	id INTEGER PRIMARY KEY,
	running_ns INTEGER,
	runnable_ns INTEGER,
	blocked_ns INTEGER,
	unknown_ns INTEGER,
	blocked_on TEXT,
	waker_utid INTEGER,
	site_id INTEGER
);

-- A call of a traced function, or a span, that began in the window.
CREATE VIEW call (
	id, -- Unique, in order of entry.
	parent_id, -- The call that was open around it.
	ts, -- Its entry.
	dur, -- Until its return; NULL if that was not seen.
	utid, -- The thread.
	function, -- The function, or the span's name.
	caller, -- The function that called it.
	depth, -- How many calls were open around it.
	args, -- As `--sig` describes them, with commas between; `arg(args, N)` gives one.
	result, -- What it returned.
	running_ns, -- On a CPU. This and the next three sum to `dur`.
	runnable_ns, -- Waiting for a CPU.
	blocked_ns, -- Asleep, or in I/O.
	unknown_ns, -- In a state that is not known.
	blocked_on, -- What ended its longest wait: a `wake_source`.
	waker_utid, -- Who did, for the source `task`.
	site, -- Where that wait was. Needs `--profile stacks`.
	is_span, -- 1 for a span that the program wrote.
	is_recursive -- 1 within another call of the same function, unless only this one returned. Statistics leave these out.
) AS
SELECT id, parent_id, ts, dur, utid, function, caller, depth, args, result, running_ns, runnable_ns,
	blocked_ns, unknown_ns, blocked_on, waker_utid,
	(SELECT site FROM wait_site s WHERE s.recording_id = c.recording_id AND s.site_id = t.site_id),
	is_span, is_recursive
FROM _call_time t JOIN _call c USING (id);
