-- Each change of state, and the counts just after it. _state_change is known to percept alone.
SELECT ts, ts - (SELECT origin_ts FROM focus) AS time_ns, utid, tid, label AS thread, from_state, state,
	cpu, wake_source, waker_utid, (SELECT label FROM thread WHERE utid = waker_utid) AS waker,
	running, active
FROM _state_change CROSS JOIN thread USING (utid) LIMIT :limit
