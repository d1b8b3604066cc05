-- One row for each context switch: a thread's wait, then its time in the queue, then its time on
-- a CPU. Any of the three may be absent, and then its length is NULL. ts is where the time slice begins.
-- code, from its lowest bits: the end state (4 bits), the wait's state (4), the queued state (2),
-- how it was woken (2: not, woken, woken but the delay is not whole, unseen), the source (3),
-- whether the time in the queue is whole (1), the time slice's CPU (13), its priority plus 32768 (16; 0 if
-- not known), and the site. They share a column because each column slows a load by about 5%.
-- A column for the rowid would make SQLite copy all the others once more.
CREATE TABLE _timeslice (
	utid INTEGER,
	ts INTEGER,
	dur INTEGER,
	queued INTEGER,
	waited INTEGER,
	waker INTEGER,
	code INTEGER
);

-- One time slice on a CPU. Idle has none.
CREATE VIEW sched (
	id, -- Unique, in the order that time slices ended.
	ts, -- When the thread was switched in, or the recording began.
	dur, -- Until it was switched out, or the recording or a gap cut it.
	cpu, -- The CPU.
	utid, -- The thread.
	end_state, -- The state that it left in: `R`, `R+`, `S`, `D`, `I`, `T`, `t`, `P`, `Z`, `X`; NULL if cut.
	priority -- The kernel's: 120 is nice 0, and below 100 is real-time.
) AS
SELECT rowid, ts, dur, CAST(code >> 16 & 8191 AS INTEGER), utid,
	CASE code & 15 WHEN 1 THEN 'R' WHEN 2 THEN 'R+' WHEN 3 THEN 'S' WHEN 4 THEN 'D' WHEN 5 THEN 'I'
		WHEN 6 THEN 'T' WHEN 7 THEN 't' WHEN 8 THEN 'P' WHEN 9 THEN 'Z' WHEN 10 THEN 'X' END,
	CAST(nullif(code >> 29 & 65535, 0) - 32768 AS INTEGER)
FROM _timeslice WHERE dur IS NOT NULL;

CREATE VIEW _waking AS
SELECT utid, ts, queued, waited, waker, code >> 10 & 3 AS woken, code >> 45 AS site_id,
	CAST(iif(dur IS NULL, NULL, code >> 16 & 8191) AS INTEGER) AS cpu,
	CASE code >> 4 & 15 WHEN 4 THEN 'S' WHEN 5 THEN 'D' WHEN 6 THEN 'I' WHEN 7 THEN 'T'
		WHEN 8 THEN 't' WHEN 9 THEN 'P' ELSE 'unknown' END AS wait_state,
	iif(code >> 8 & 3 = 3, 'R+', 'R') AS queued_state,
	CASE code >> 12 & 7 WHEN 1 THEN 'task' WHEN 2 THEN 'timer' WHEN 3 THEN 'disk'
		WHEN 4 THEN 'network' WHEN 5 THEN 'irq' ELSE 'unknown' END AS wake_source
FROM _timeslice;

-- One stretch in one state. A thread's stretches tile the time that it was observed.
CREATE VIEW thread_state (
	ts, -- Its start.
	dur, -- Its length.
	utid, -- The thread.
	state, -- `Running`, `R`, `R+` (preempted), `S`, `D`, `I`, `T`, `t`, `P` or `unknown`.
	cpu, -- On a `Running` row.
	waker_utid -- On an `R` row that a task's wake-up began.
) AS
SELECT CAST(ts - coalesce(queued, 0) - waited AS INTEGER), waited, utid, wait_state, CAST(NULL AS INTEGER), CAST(NULL AS INTEGER)
FROM _waking WHERE waited IS NOT NULL
UNION ALL
SELECT CAST(ts - queued AS INTEGER), queued, utid, queued_state, CAST(NULL AS INTEGER), waker
FROM _waking WHERE queued IS NOT NULL
UNION ALL
SELECT ts, dur, utid, 'Running', CAST(code >> 16 & 8191 AS INTEGER), CAST(NULL AS INTEGER)
FROM _timeslice WHERE dur IS NOT NULL;

-- From woken to running. A new thread is woken by the one that made it.
CREATE VIEW wakeup (
	ts, -- The wake-up; or the switch in, if no wake-up was recorded.
	dur, -- The delay until it ran; NULL if either end is not known.
	utid, -- The thread that was woken.
	cpu, -- Where it then ran.
	waker_utid, -- Set for the source `task` alone.
	wake_source -- `task`, `timer`, `disk`, `network`, `irq` or `unknown`.
) AS
SELECT CAST(ts - coalesce(queued, 0) AS INTEGER), CAST(iif(woken = 1, queued, NULL) AS INTEGER), utid, cpu, waker, wake_source
FROM _waking WHERE woken;

-- One whole wait for a CPU. Those that an edge or a gap cuts are left out.
CREATE VIEW delay (
	ts, -- When the thread became runnable.
	dur, -- Until it ran.
	utid, -- The thread.
	cpu, -- Where it then ran.
	kind -- `wakeup` or `preemption`.
) AS
SELECT CAST(ts - queued AS INTEGER), queued, utid, CAST(code >> 16 & 8191 AS INTEGER),
	iif(code >> 10 & 3, 'wakeup', 'preemption')
FROM _timeslice WHERE code >> 15 & 1;

-- One blocked stretch, and what ended it.
CREATE VIEW wait (
	ts, -- When the thread blocked, or the recording began.
	dur, -- Until it was woken, or the recording or a gap cut it.
	utid, -- The thread.
	state, -- `S`, `D`, `I`, `T`, `t` or `P`.
	waker_utid, -- Set for the source `task` alone.
	wake_source, -- `task`, `timer`, `disk`, `network`, `irq` or `unknown`.
	site, -- Where it blocked, as in `wait_site`. Needs `--profile stacks`.
	function -- The kernel function that blocked.
) AS
SELECT CAST(ts - coalesce(queued, 0) - waited AS INTEGER), waited, utid, wait_state, waker, wake_source,
	(SELECT site FROM thread t JOIN wait_site s USING (recording_id)
		WHERE w.site_id AND t.utid = w.utid AND s.site_id = w.site_id),
	(SELECT function FROM thread t JOIN wait_site s USING (recording_id)
		WHERE w.site_id AND t.utid = w.utid AND s.site_id = w.site_id)
FROM _waking w WHERE waited IS NOT NULL AND wait_state != 'unknown';
