-- The threads. shown_thread has the most active 10,000 of the scope, and 1,000 others.
SELECT utid, upid, tid, t.name, utid IN focus_thread AS in_focus
FROM shown_thread JOIN thread t USING (utid) ORDER BY utid
