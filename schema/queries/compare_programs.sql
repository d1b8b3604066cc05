-- CPU time by program.
SELECT coalesce(program, label), '', sum(running_ns), count(*)
FROM focus_process JOIN process USING (upid) JOIN process_summary USING (upid)
WHERE recording_id = :recording_id GROUP BY 1
