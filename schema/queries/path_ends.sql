-- The threads where a critical path may end: those of the process :upid; or with :roots, of the
-- selected processes whose parents are not selected; or else all in the focus.
SELECT utid FROM focus_thread JOIN thread t USING (utid) JOIN process p USING (upid)
WHERE t.recording_id = :recording_id AND :upid IN (0, upid)
	AND (NOT :roots OR parent_upid IS NULL OR parent_upid NOT IN focus_process)
