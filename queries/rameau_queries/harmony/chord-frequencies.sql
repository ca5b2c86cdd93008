-- How often each Roman numeral occurs in major and in minor, or each type of chord.
--
-- A chord counts once for as long as its label lasts, so I I6 is two chords and a repeated I is one.
-- A pivot chord counts in its new key. Percentages are within the mode or, for types, of all.
-- Counted by chord, inversion, within mode, in chords.
--
-- option types = false: Count types of chord, such as dominant seventh, and not numerals
-- option inversions = true: Count all positions of a chord together, and Cad64 as part of its V
WITH named AS (
    SELECT
        piece, measure, beat, onset, duration, key, is_chromatic, position,
        CASE WHEN NOT $types THEN mode END AS mode,
        CASE
            WHEN $inversions THEN if($types, quality, numeral)
            ELSE if($types, harmony_quality, harmony)
        END AS chord, -- The numeral, or the type
        CASE WHEN $inversions THEN inversion END AS inversion,
        NOT $inversions AND lag(is_cadential) OVER w AND follows
            AND harmony_root = lag(harmony_root) OVER w AS continues
    FROM (SELECT *, row_number() OVER () AS position FROM chords)
    WINDOW w AS (ORDER BY position)
), numbered AS (
    SELECT *, count(*) FILTER (continues IS NOT true) OVER (ORDER BY position) AS number FROM named
)
SELECT piece, arg_min(measure, position) OVER w AS measure, arg_min(beat, position) OVER w AS beat,
    min(onset) OVER w AS onset, sum(duration) OVER w AS duration, key, mode, chord, inversion,
    is_chromatic
FROM numbered
WINDOW w AS (PARTITION BY number)
QUALIFY position = max(position) OVER w AND chord IS NOT NULL
ORDER BY position
