-- Moves from one harmony to the next. Counted, they are a matrix of transitions.
--
-- A harmony is a numeral in all its positions, so I I6 is no move, and a cadential six-four is part
-- of its V. Moves go on across fermatas and rests. None crosses a change of key, but a pivot chord
-- that a sheet reads in both keys is reached in one and left in the other. The place is that of the
-- chord that is left. The percents of each from_harmony add up to 100, in major and in minor.
-- Counted by to_harmony, within mode, from_harmony.
-- Drawn as a heat map of percent, by from_harmony, to_harmony, within mode: Percent of the row's moves.
--
-- option inversions = false: Tell the positions of a chord apart, and Cad64 from its V
-- option sevenths = true: Take a seventh chord as its triad, so that V V7 is no move
WITH named AS (
    SELECT *, CASE WHEN $inversions THEN numeral ELSE harmony END AS full_name,
        CASE
            WHEN $sevenths THEN full_name
            -- Character 248 is the sign of a half-diminished chord.
            ELSE regexp_replace(replace(full_name, chr(248), 'o'), '([IViv][o+]?)(maj|d)?7', '\1')
        END AS name
    FROM chords_in_key
)
SELECT
    piece, measure, beat, onset, lead(release) OVER w - onset AS duration, key, mode,
    name AS from_harmony, -- The harmony that is left
    lead(name) OVER w AS to_harmony -- The harmony that is reached
FROM named
WINDOW w AS (PARTITION BY stay ORDER BY onset)
QUALIFY to_harmony != from_harmony
ORDER BY stay, onset
