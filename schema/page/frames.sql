-- The frames of those stacks.
SELECT frame_id, substr(short_name(function), 1, 200) AS function, file_name(file) AS file, line, is_runtime
FROM _frame WHERE frame_id IN (SELECT value FROM _stack, json_each(frames) WHERE stack_id IN shown_stack)
