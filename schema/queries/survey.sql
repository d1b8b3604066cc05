-- What the survey knows of each thread before it reads the timeline. The real names are read even
-- where a page hides them, so that hiding them changes no finding.
SELECT utid, utid = main_utid, is_kernel, exit_signal IS NOT NULL, program, t.name,
	t.name IS p.name, parent_upid, pid, tid - pid, exit_code <> 0,
	iif(utid = main_utid AND program LIKE '%sh', cmdline, NULL)
FROM main.thread t JOIN main.process p USING (upid) WHERE t.recording_id = :recording_id ORDER BY utid
