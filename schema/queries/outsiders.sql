-- The outside process that was most in the scope's way, and its busiest thread.
SELECT upid, utid, p.label, max(running_ns)
FROM thread t JOIN thread_summary USING (utid) JOIN process p USING (upid)
LEFT JOIN cpu_holder USING (utid)
WHERE t.recording_id = :recording_id AND utid NOT IN focus_thread AND running_ns
GROUP BY upid ORDER BY 4 * total(held_ns) + sum(running_ns) DESC LIMIT 1
