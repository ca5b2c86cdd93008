-- How often each Roman numeral occurs in major and in minor, or each type of chord.
--
-- A chord counts once for as long as its label lasts, so I I6 is two chords and a repeated I is one.
-- A pivot chord counts in its new key. Percentages are within the mode or, for types, of all.
--
-- option types = false: Count types of chord, such as dominant seventh, and not numerals
-- option inversions = true: Count all positions of a chord together
WITH named AS (
    SELECT
        CASE WHEN NOT $types THEN mode END AS mode,
        CASE WHEN $types THEN quality WHEN $inversions THEN numeral ELSE harmony END AS chord,
        CASE WHEN $inversions THEN inversion END AS inversion,
        duration
    FROM chords
)
SELECT
    mode,
    chord, -- The numeral, or the type
    inversion,
    count(*) AS chords, -- How many there are
    round(100 * count(*) / sum(count(*)) OVER own, 1) AS percent, -- Their share of the chords
    round(100 * sum(duration) / sum(sum(duration)) OVER own, 1) AS percent_of_time -- By duration
FROM named
WHERE chord IS NOT NULL
GROUP BY mode, chord, inversion
WINDOW own AS (PARTITION BY mode)
ORDER BY mode, count(*) DESC, chord, inversion
