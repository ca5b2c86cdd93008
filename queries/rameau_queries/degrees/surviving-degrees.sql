-- Which scale degrees of a melody survive reduction.
--
-- A note survives if it heads a node of its time-span tree that is at least --height high. Degrees
-- are those of the local key. `rameau tree` shows the trees, and --trees chooses where they are from.
-- Compared by survives, within mode, degree.
-- Drawn as bars of percent, by degree, within mode: Percent of the notes that survive.
-- option height = 3 (1 to 64): The height that a note must reach; 1 is a pair of notes
WITH reached AS (
    SELECT piece, head_note AS note, max(height) AS height FROM tree_nodes GROUP BY ALL
)
SELECT piece, measure, beat, onset, duration, note, voice, pitch, key, mode, degree, height,
    height >= $height AS survives
FROM (
    SELECT piece, measure, beat, onset, duration, note, voice, pitch, key, mode, degree,
        row_number() OVER () AS position
    FROM notes
) JOIN reached USING (piece, note)
WHERE degree IS NOT NULL
ORDER BY position
-- Summarised by:
SELECT
    mode,
    degree,
    count(*) AS notes, -- Notes of the melodies
    count(*) FILTER (survives) AS surviving, -- Those that reach the height
    round(100 * surviving / count(*), 1) AS percent -- Their share of the notes of that degree
FROM places
GROUP BY mode, degree
ORDER BY mode, percent DESC, degree
