-- The stacks of the samples, with their frames innermost first.
SELECT stack_id, frames, is_cut, coalesce(user_depth, leaf_depth) AS user_depth FROM _stack WHERE stack_id IN shown_stack
