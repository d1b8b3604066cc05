-- Sums up generated readings, in one transaction that writes.
PRAGMA synchronous = OFF;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS summary (readings, total);
INSERT INTO summary SELECT count(*), total(length(printf('%x', value * value))) FROM generate_series(1, 1000000);
COMMIT;
