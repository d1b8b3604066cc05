-- The threads seen in the window, by process: those in the scope and that ran most come first.
SELECT utid, upid, (SELECT threads FROM process_summary WHERE upid = t.upid)
FROM thread t JOIN thread_summary USING (utid) JOIN process_summary p USING (upid)
WHERE recording_id = :recording_id ORDER BY in_scope DESC, p.running_ns DESC, upid
