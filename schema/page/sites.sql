-- Places where threads blocked.
SELECT site_id, site, function FROM wait_site JOIN focus USING (recording_id)
