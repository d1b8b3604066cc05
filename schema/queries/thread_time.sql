-- The lives of a recording's threads, within a window.
SELECT total(max(min(coalesce(end_ts, :to), :to) - max(coalesce(start_ts, :from), :from), 0))
FROM thread WHERE recording_id = :recording_id
