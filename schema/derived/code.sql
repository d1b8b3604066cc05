-- The time that a sample stands for. A thread's rows add up to its running and its blocked time:
-- what no sample stands for is in rows with no `ts`. It is empty if the scope has no sample.
CREATE TABLE stack_sample (
	ts INTEGER, -- When the sample was taken, within the window; NULL for time with no sample. For waits that borrow only a stack, when the first began; for a short thread that borrows one, when it last ran.
	dur INTEGER, -- Its share of the running time; or its own wait, and the like waits that had no sample.
	utid INTEGER, -- The thread.
	state TEXT, -- `running` or `blocked`.
	stack_id INTEGER, -- As in `stack`; NULL for no stack.
	object TEXT, -- What it waited on, as `wait_object.name`.
	object_kind TEXT, -- `futex`, `file`, `pipe`, `socket` or `child`.
	call TEXT, -- The system call that it was in.
	operation TEXT, -- `read`, `write`, `sync`, `lock`, `accept`, `connect` or `wait`.
	in_kernel INTEGER, -- Running: 1 in kernel mode.
	is_pausing INTEGER, -- Running: 1 in a tight loop on a spin hint, such as `pause`.
	critical_ns INTEGER, -- The part of `dur` on the critical path; NULL for a service, which has none.
	wake_source TEXT, -- Blocked: what ended the waits, as in `wait_summary`.
	waits INTEGER, -- Blocked: how many waits.
	max_ns INTEGER -- Blocked: the longest.
);

-- The time of each stack.
CREATE TABLE stack_summary (
	stack_id INTEGER PRIMARY KEY, -- As in `stack`.
	running_ns INTEGER, -- On a CPU.
	blocked_ns INTEGER, -- Blocked.
	critical_ns INTEGER, -- Either, on the critical path; NULL for a service.
	critical_blocked_ns INTEGER -- The blocked part of that.
);

-- A function's own time, and its total with all that it calls, in which a recursion counts once.
-- Running time is the own time of a stack's leaf, and blocked time that of its user's frame, if it has one.
CREATE TABLE function_summary (
	recording_id INTEGER, -- The recording.
	function TEXT, -- As in `stack_frame`.
	module TEXT, -- Its program or library.
	file TEXT, -- Its source.
	is_runtime INTEGER, -- 1 if it is in the C library or the language's runtime.
	is_start_up INTEGER, -- 1 for those that only start the user's code, such as `start_thread`.
	user_caller TEXT, -- For the runtime's and for inlined code: the user's function that causes over half of its own running time, and half of its critical time.
	running_ns INTEGER, -- On a CPU.
	user_ns INTEGER, -- The part of that in user mode; NULL, like `system_ns`, if the user could not sample in the kernel.
	system_ns INTEGER, -- The part in kernel mode: system calls and page faults.
	pausing_ns INTEGER, -- The part in a tight loop on a spin hint.
	blocked_ns INTEGER, -- Blocked.
	critical_ns INTEGER, -- Running or blocked, on the critical path; NULL for a service, or with no wakers.
	running_samples INTEGER, -- How many samples `running_ns` rests on.
	blocked_samples INTEGER, -- How many `blocked_ns` rests on.
	waits INTEGER, -- How many waits `blocked_ns` is the sum of.
	total_running_ns INTEGER, -- `running_ns`, with all that it calls.
	total_user_ns INTEGER, -- `user_ns`, likewise.
	total_system_ns INTEGER, -- `system_ns`, likewise.
	total_pausing_ns INTEGER, -- `pausing_ns`, likewise.
	total_blocked_ns INTEGER, -- `blocked_ns`, likewise.
	total_critical_ns INTEGER, -- `critical_ns`, likewise.
	total_running_samples INTEGER, -- `running_samples`, likewise.
	total_blocked_samples INTEGER, -- `blocked_samples`, likewise.
	total_waits INTEGER, -- `waits`, likewise.
	frame_running_ns INTEGER, -- `running_ns` of the stacks whose user's frame it is: its own, and that of the runtime's functions that it calls.
	frame_running_samples INTEGER, -- `running_samples`, likewise.
	frame_critical_ns INTEGER -- `critical_ns`, likewise.
);

-- A thread's sampled running time, by the CPU's mode. A thread with no running sample has no row.
CREATE TABLE thread_mode (
	utid INTEGER PRIMARY KEY, -- The thread.
	samples INTEGER, -- How many running samples it has.
	user_ns INTEGER, -- In user mode; NULL, like `system_ns`, if the user could not sample in the kernel.
	system_ns INTEGER -- In kernel mode.
);

-- How much of the scope's time has a stack. It has no row if the scope has no sample.
CREATE TABLE code_summary (
	recording_id INTEGER PRIMARY KEY, -- The recording.
	running_samples INTEGER, -- Samples that stand for running time.
	running_ns INTEGER, -- All the running time.
	running_unnamed_ns INTEGER, -- The part with no stack.
	blocked_samples INTEGER, -- Samples that stand for blocked time.
	blocked_ns INTEGER, -- All the blocked time.
	blocked_unnamed_ns INTEGER, -- The part with no stack.
	cut_ns INTEGER, -- Running time whose stacks lack their outermost frames.
	critical_ns INTEGER, -- The length of the critical path; NULL for a service.
	critical_running_ns INTEGER, -- The part in which a thread of the scope ran.
	critical_blocked_ns INTEGER, -- The part in which one was blocked.
	critical_queued_ns INTEGER, -- The part in which one waited for a CPU, which is no function's.
	critical_unnamed_ns INTEGER -- The part with no stack, the wait for a CPU aside.
);
