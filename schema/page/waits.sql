-- Blocked time by waiter, waker and place; the largest 5,000.
SELECT utid, coalesce(waker_utid, sender_utid) AS waker_utid, wake_source, site_id, count, total_ns
FROM wait_summary WHERE utid IN focus_thread AND utid IN shown_thread ORDER BY total_ns DESC LIMIT 5000
