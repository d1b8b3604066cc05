-- Time on the critical path, by program and state.
SELECT coalesce(program, p.label, 'unknown'), state, sum(dur), sum(steps)
FROM path_summary s LEFT JOIN thread USING (utid) LEFT JOIN process p USING (upid)
WHERE s.recording_id = :recording_id GROUP BY 1, 2
