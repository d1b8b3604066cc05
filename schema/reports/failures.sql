-- The first processes that ended badly. `percept processes --failed` lists all.
SELECT upid, pid, label AS command, cmdline, p.end_ts, exit_code, exit_signal
FROM focus f, focus_process JOIN process p USING (upid)
WHERE p.end_ts <= f.end_ts AND (exit_code OR exit_signal)
ORDER BY p.end_ts LIMIT 100
