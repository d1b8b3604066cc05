-- The threads that the page has: those of the scope, and then the others, that were most active.
CREATE TEMP TABLE shown_thread AS
SELECT utid FROM (SELECT utid FROM focus_thread JOIN thread_summary USING (utid)
	ORDER BY running_ns + runnable_ns DESC LIMIT 10000)
UNION ALL
SELECT utid FROM (SELECT utid FROM focus, thread_summary JOIN thread t USING (utid)
	WHERE t.recording_id = focus.recording_id AND utid NOT IN focus_thread AND running_ns
	ORDER BY running_ns DESC LIMIT 1000)
