-- The diagnoses, the most wall time at stake first.
SELECT rank, kind, cost_ns, text, suggestion, evidence, confidence, f.upid, utid, pid, tid,
	coalesce(t.label, p.label) AS culprit, f.start_ts, f.end_ts, job, function, file, line, object
FROM finding f JOIN focus USING (recording_id) LEFT JOIN process p USING (upid)
LEFT JOIN thread t USING (utid) ORDER BY rank
