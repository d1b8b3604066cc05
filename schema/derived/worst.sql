-- One of the scope's 1,000 longest whole waits for a CPU.
CREATE TABLE worst_delay (
	recording_id INTEGER, -- The recording.
	rank INTEGER, -- From 1, the longest, with `late_ns` counted in.
	ts INTEGER, -- When it began.
	dur INTEGER, -- Its length.
	utid INTEGER, -- The thread that waited.
	kind TEXT, -- `wakeup` or `preemption`.
	cpu INTEGER, -- Where it then ran.
	waker_utid INTEGER, -- Set for the source `task` alone.
	wake_source TEXT, -- NULL after a preemption.
	culprit_utid INTEGER, -- Who held the CPU longest; NULL if it was mostly idle or unknown.
	held_ns INTEGER, -- For how long.
	holders INTEGER, -- How many threads held it; `delay_cause` has them all.
	late_ns INTEGER, -- For how long before `ts` the timer that woke it was due. Needs `--profile timers`.
	slack_ns INTEGER -- The part of that which the thread's timer slack allowed.
);
