-- The calls, in order of entry.
SELECT ts, dur, function, utid, args, result, caller, running_ns, runnable_ns, blocked_ns, blocked_on
FROM call WHERE :all OR utid IN focus_thread
