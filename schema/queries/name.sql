-- A thread's label and id; a name for it and its like, as the view `pool` has; and whether another
-- process has the same label.
SELECT t.label, tid, utid = main_utid,
	CASE WHEN utid = main_utid OR t.name IS p.name OR t.name GLOB '-*' THEN coalesce(program, p.label)
		ELSE coalesce(nullif(rtrim(t.name, '0123456789-_#/:. '), ''), t.name) END,
	EXISTS (SELECT 1 FROM process o
		WHERE o.recording_id = p.recording_id AND o.label = p.label AND o.upid != p.upid)
FROM thread t JOIN process p USING (upid) WHERE utid = :utid
