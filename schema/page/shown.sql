-- The threads that the page has: those of the scope, and then the others, that were most active.
CREATE TEMP TABLE shown_thread AS
SELECT utid FROM (SELECT utid FROM focus_thread JOIN thread_summary USING (utid)
	ORDER BY running_ns + runnable_ns DESC LIMIT 10000)
UNION ALL
SELECT utid FROM (SELECT utid FROM focus, thread_summary JOIN thread t USING (utid)
	WHERE t.recording_id = focus.recording_id AND utid NOT IN focus_thread AND running_ns
	ORDER BY running_ns DESC LIMIT 1000);

-- Beyond 80,000 samples, like ones are summed within each 200th of the window, and the heaviest are kept.
CREATE TEMP TABLE shown_sample AS
SELECT min(ts) AS ts, sum(dur) AS dur, sum(critical_ns) AS critical_ns, utid, state = 'blocked' AS is_blocked, stack_id,
	in_kernel, sum(waits) AS waits,
	substr(coalesce(object_kind || coalesce(' ' || object, ''), iif(state = 'blocked', call, NULL)), 1, 200) AS object
FROM stack_sample s, (SELECT iif((SELECT count(*) FROM stack_sample) > 80000, (end_ts - start_ts) / 200 + 1, 1) AS grain FROM focus)
WHERE ts NOT NULL AND utid IN shown_thread
GROUP BY ts / grain, utid, state, stack_id, in_kernel, object_kind, s.object, call ORDER BY 2 DESC LIMIT 80000;

CREATE TEMP TABLE shown_stack AS
SELECT stack_id FROM shown_sample WHERE stack_id NOT NULL GROUP BY 1 ORDER BY sum(dur) DESC LIMIT 15000
