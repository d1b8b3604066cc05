-- One row if the recording has allocations, so that the summary can point to their report.
SELECT 1 AS has_allocations FROM focus f
WHERE EXISTS (SELECT 1 FROM allocation a WHERE a.recording_id = f.recording_id)
