-- A call that an exception left stays open until a later event shows it to be over, and calls made
-- meanwhile seem to be inside it. So a call that returned is recursive only inside one that did too.
WITH RECURSIVE outward(id, function, outer_id) AS (
	SELECT id, function, parent_id FROM _call
	WHERE recording_id = :recording_id AND is_recursive AND dur IS NOT NULL
	UNION ALL
	SELECT outward.id, outward.function, around.parent_id
	FROM outward JOIN _call AS around ON around.id = outer_id
	WHERE around.function IS NOT outward.function OR around.dur IS NULL
)
UPDATE _call SET is_recursive = 0 WHERE id IN (SELECT id FROM outward WHERE outer_id IS NULL)
