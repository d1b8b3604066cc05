-- A block's life. Needs `--alloc`. If the fact `alloc_missing` is there, rows are missing or wrong.
CREATE TABLE allocation (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When the allocator returned it.
	dur INTEGER, -- Until the call that freed or resized it; NULL if none was seen.
	utid INTEGER, -- The thread that allocated it.
	address INTEGER, -- In that thread's process.
	size INTEGER, -- The bytes that were asked for.
	caller TEXT, -- The function that called the allocator.
	function TEXT, -- The allocator's function, such as `calloc`.
	end_ts INTEGER, -- When it ceased to count as live; NULL if it outlived the recording.
	ended_by TEXT, -- `free` or `realloc`; `exit` or `exec`, so never freed; `reuse` of its address, after a free that was missed; `untraced`, as tracing stopped; or NULL.
	free_utid INTEGER -- The thread that freed or resized it.
);
