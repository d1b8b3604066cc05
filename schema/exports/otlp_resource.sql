-- What to add to a ts for Unix time; then the resource's attributes.
SELECT start_unix_ns - r.start_ts,
	coalesce((SELECT program FROM process WHERE upid = command_upid), 'percept') AS "service.name",
	hostname AS "host.name", 'linux' AS "os.type", kernel AS "os.version"
FROM focus JOIN recording r USING (recording_id)
