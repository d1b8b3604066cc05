-- Who held the CPU during one of the scope's whole waits for it. A delay has a row for each.
CREATE TABLE delay_cause (
	ts INTEGER, -- When the delay began.
	dur INTEGER, -- Its length: the sum of its rows' `held_ns`.
	utid INTEGER, -- The thread that waited.
	culprit_utid INTEGER, -- NULL while the CPU was idle (waking up, or under a quota) or unknown.
	held_ns INTEGER -- For how much of the delay.
);
