-- The live page's findings.
SELECT kind, cost_ns, text, suggestion FROM finding ORDER BY rank
