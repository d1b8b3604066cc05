-- What a job's label is made from. If a process nearby has the same label and another parent, the two
-- columns before its folder are the command lines of the nearest ancestors that tell the two apart.
WITH RECURSIVE up(ours, theirs) AS (
	SELECT upid, (SELECT o.upid FROM process o WHERE o.upid BETWEEN :upid - :reach AND :upid + :reach
		AND o.cmdline = p.cmdline AND o.label = p.label AND o.parent_upid != p.parent_upid)
	FROM process p WHERE upid = :upid
	UNION SELECT a.parent_upid, b.parent_upid FROM up JOIN process a ON a.upid = ours JOIN process b ON b.upid = theirs
	WHERE a.cmdline = b.cmdline AND ours != theirs)
SELECT p.program, p.cmdline, p.label, a.cmdline, b.cmdline,
	(SELECT label FROM process_cwd WHERE upid = :upid)
FROM process p LEFT JOIN up LEFT JOIN process a ON a.upid = ours
LEFT JOIN process b ON b.upid = theirs AND b.program = a.program AND b.cmdline != a.cmdline
WHERE p.upid = :upid ORDER BY b.upid IS NULL LIMIT 1
