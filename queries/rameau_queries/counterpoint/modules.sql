-- Runs of the intervals between two lines, with the lower line's moves between them.
--
-- 7 1 6 -2 8 is a cadential suspension: a seventh, the lower line stays, a sixth, it falls a
-- second, an octave. The intervals are those of harmonic-intervals, and each begins a run, so runs
-- overlap. None goes on across a rest, or into a second ending.
-- Counted by module.
--
-- option length = 3 (2 to 16): Vertical intervals in a run
-- option quality = false: Tell major from minor, as in m7 P1 M6 M-2 P8
-- option compound = false: Keep a tenth apart from a third
-- option repeats = true: Count an interval again when a note of it is repeated
WITH named AS (
    SELECT
        piece, measure, beat, onset, release, upper, lower, notes,
        row_number() OVER () AS turn,
        CASE WHEN $quality THEN rtrim(compound, '-0123456789') ELSE '' END
            || CASE WHEN $compound THEN ltrim(compound, 'PMmAd') ELSE interval END AS vertical,
        CASE WHEN motion IS NULL THEN NULL
            WHEN $quality THEN lower_move ELSE ltrim(lower_move, 'PMmAd') END AS move
    FROM harmonic_intervals
    WHERE $repeats OR motion IS DISTINCT FROM 'none'
), runs AS (
    SELECT
        *,
        lead(release, $length - 1) OVER pair - onset AS duration,
        count(move) OVER later AS moves,
        string_agg(' ' || move || ' ' || vertical, '') OVER later AS rest,
        list(notes) OVER (pair ROWS BETWEEN CURRENT ROW AND $length - 1 FOLLOWING) AS pairs
    FROM named
    WINDOW
        pair AS (PARTITION BY piece, upper, lower ORDER BY turn),
        later AS (pair ROWS BETWEEN 1 FOLLOWING AND $length - 1 FOLLOWING)
)
SELECT
    piece, measure, beat, onset, duration,
    upper, -- The line that is higher in the score
    lower, -- The other line
    vertical || rest AS module, -- The vertical intervals and the moves, in turn
    list_sort(list_distinct(flatten(pairs))) AS notes -- The numbers of its notes
FROM runs
WHERE moves = $length - 1
ORDER BY turn
