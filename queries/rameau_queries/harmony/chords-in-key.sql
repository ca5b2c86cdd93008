-- Each numeral in its key, with the stays in one key numbered.
--
-- A pivot chord that a sheet reads in two keys has a row in each. A stay ends at a change of key,
-- at music with no numeral, and at the end of a first ending.
-- Counted by numeral, within key.
WITH readings AS (
    SELECT piece, measure, beat, onset, duration, release, row_number() OVER () AS position,
        key, numeral, harmony, pivot_key, pivot_numeral, pivot_harmony, follows
    FROM chords
), both_keys AS (
    SELECT * EXCLUDE (pivot_key, pivot_numeral, pivot_harmony), 2 AS turn FROM readings
    UNION ALL
    SELECT piece, measure, beat, onset, duration, release, position,
        pivot_key, pivot_numeral, pivot_harmony, follows, 1
    FROM readings
    WHERE pivot_key IS NOT NULL
), marked AS (
    SELECT *, follows AND key = lag(key) OVER w AND lag(numeral) OVER w IS NOT NULL AS stays
    FROM both_keys
    WINDOW w AS (ORDER BY position, turn)
)
SELECT
    piece, measure, beat, onset, duration, key,
    CASE WHEN key = lower(key) THEN 'minor' ELSE 'major' END AS mode,
    numeral, harmony,
    count(*) FILTER (stays IS NOT true) OVER (ORDER BY position, turn) AS stay, -- Counts the passages
    release
FROM marked
WHERE numeral IS NOT NULL
ORDER BY position, turn
