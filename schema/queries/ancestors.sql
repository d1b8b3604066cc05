-- A process's ancestors, the nearest first.
WITH RECURSIVE up(upid) AS (
	SELECT parent_upid FROM process WHERE upid = :upid
	UNION SELECT parent_upid FROM process JOIN up USING (upid))
SELECT upid, program, cmdline FROM up JOIN process USING (upid) ORDER BY upid DESC
