-- A user stack, with the user's frame in it: the innermost outside the C library and the language's runtime.
CREATE VIEW stack AS SELECT
	stack_id, -- Unique in the database.
	recording_id, -- The recording.
	function, -- Of the user's frame; NULL if the stack has none.
	module, -- Of that frame.
	file, -- Of that frame.
	line, -- Of that frame.
	user_depth, -- That frame's depth.
	leaf_depth, -- The depth of the frame that has the running time: the innermost, inlined runtime code and Python's interpreter aside.
	frame_count, -- How many frames it has.
	is_cut -- 1 if its outermost frames are missing.
FROM _stack LEFT JOIN (SELECT frame_id, function, module, file, line FROM _frame) ON frame_id = user_frame_id;

-- One frame of a user stack.
CREATE VIEW stack_frame AS SELECT
	stack_id, -- As in `stack`.
	depth, -- 0 for the innermost.
	function, -- Demangled; `module+0xoffset` where there is no symbol.
	module, -- The path of its program or library, `[jit]` or `[vdso]`.
	file, -- Its source, where there is debug data.
	line, -- The line that was running, or that made the call.
	is_inlined, -- 1 if it was inlined into the next frame.
	is_runtime -- 1 if it is in the C library or the language's runtime.
FROM (SELECT stack_id, key AS depth, value AS frame_id FROM _stack, json_each(frames))
CROSS JOIN _frame USING (frame_id);
