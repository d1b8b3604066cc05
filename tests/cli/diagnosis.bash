# Shared by the tests of the diagnosis, which all read a.jsonl: `load diagnosis`.

# Each finding as KIND,CULPRIT, or "none". That word comes from percept, so silence is not taken for it.
findings() {
	query a.jsonl "SELECT kind, name FROM (SELECT rank, kind, coalesce(t.name, p.name) AS name FROM finding f
		LEFT JOIN process p USING (upid) LEFT JOIN thread t USING (utid)
		UNION ALL SELECT 0, 'none', NULL WHERE NOT EXISTS (SELECT 1 FROM finding)) ORDER BY rank" | xargs | sed 's/^none,$/none/'
}

# A field of the top finding.
finding() {
	report ".findings[0].$1" why a.jsonl
}

ledger() {
	query a.jsonl 'SELECT bucket, core_ns / 1000000 FROM core_ledger WHERE core_ns >= 1e6' | xargs
}

# Each finding as KIND,COST,START,END, in milliseconds from the start.
costs() {
	query a.jsonl 'SELECT kind, (cost_ns + 500000) / 1000000, (f.start_ts - origin_ts) / 1000000,
		(f.end_ts - origin_ts) / 1000000 FROM finding f, focus ORDER BY rank' | xargs
}

wall_ms() {
	query "$1" 'SELECT wall_ns / 1000000 FROM focus'
}
