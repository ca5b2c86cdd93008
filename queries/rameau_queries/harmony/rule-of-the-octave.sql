-- The figures on each degree of the bass, beside the textbook's rule of the octave.
--
-- Each chord is a place, and its bass is that of its label, not every note of a figuration.
-- `direction` is how the bass goes on to the next chord: ascending or descending by a step (or a
-- seventh), chromatic, leap, or held, as under a cadential six-four. It is empty at the end and
-- before a change of key. `approach` is how the bass came. A chord over a pedal note that is not
-- its label's bass has the direction pedal, and no degree or figures.
-- Figures have no accidentals, and an applied chord stays in its key: V65/V is 6 5/V on degree #4.
-- The summary has the steps that the rule covers. `rule` gives the textbook's chord and its usual
-- stand-in, `found` the three commonest figures, and `percent` the chords that follow the rule.
-- For leaps and other degrees, give --places or --count-by direction,bass_degree,figures.
-- Compared by figures, within mode, direction, bass_degree.
-- Drawn as bars of percent, by bass_degree, rule, within mode, direction: Percent that follow the rule.
WITH textbook (direction, bass_degree, modes, allowed) AS (
    VALUES
        ('ascending', '1', ['major', 'minor'], ['5 3']),
        ('ascending', '2', ['major', 'minor'], ['4 3', '6']),
        ('ascending', '3', ['major'], ['6']),
        ('ascending', 'b3', ['minor'], ['6']),
        ('ascending', '4', ['major', 'minor'], ['6 5', '6']),
        ('ascending', '5', ['major', 'minor'], ['5 3', '7']),
        ('ascending', '6', ['major', 'minor'], ['6']),
        ('ascending', '7', ['major', 'minor'], ['6 5', '6']),
        ('descending', '1', ['major', 'minor'], ['5 3']),
        ('descending', '7', ['major'], ['6']),
        ('descending', 'b7', ['minor'], ['6']),
        ('descending', '6', ['major'], ['4 3/V', '6/V']),
        ('descending', 'b6', ['minor'], ['4 3', '6']),
        ('descending', '5', ['major', 'minor'], ['5 3', '7']),
        ('descending', '4', ['major', 'minor'], ['4 2']),
        ('descending', '3', ['major'], ['6']),
        ('descending', 'b3', ['minor'], ['6']),
        ('descending', '2', ['major', 'minor'], ['4 3', '6'])
), bass_notes AS (
    SELECT piece, onset, release, letter,
        max(onset) FILTER (is_new) OVER w AS stays_since,
        min(onset) FILTER (is_new) OVER (w ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
            AS stays_until
    FROM (
        SELECT piece, onset, release, instr('CDEFGAB', pitch[1]) - 1 AS letter,
            midi % 12 IS DISTINCT FROM lag(midi % 12) OVER (PARTITION BY piece ORDER BY onset)
                AS is_new
        FROM notes
        WHERE in_bass
    )
    WINDOW w AS (PARTITION BY piece ORDER BY onset)
), figured AS (
    SELECT
        c.piece, c.measure, c.beat, c.onset, c.duration, c.key, c.mode, c.numeral, c.follows,
        c.position, c.bass_degree, c.bass_degree[-1]::INTEGER AS step,
        c.figures || coalesce('/' || c.applied_to, '') AS figures,
        b.letter != (instr('CDEFGAB', upper(c.key[1])) + step - 2) % 7 AND b.release > c.onset
            AND b.stays_since < c.onset AND coalesce(b.stays_until >= c.release, true) AS is_foreign
    FROM (SELECT *, row_number() OVER () AS position FROM chords) c
    ASOF LEFT JOIN bass_notes b ON b.piece = c.piece AND b.onset <= c.onset
), with_pedals AS (
    -- A foreign bass note is a suspension, and no pedal, if it then resolves to the label's bass.
    SELECT *, is_foreign AND (
        lead(is_foreign) OVER w OR lead(bass_degree) OVER w IS DISTINCT FROM bass_degree
    ) AS over_pedal
    FROM figured
    WINDOW w AS (PARTITION BY piece ORDER BY position)
), moving AS (
    SELECT *, (7 + lead(step) OVER w - step) % 7 AS rise,
        CASE
            WHEN over_pedal THEN 'pedal'
            WHEN NOT lead(follows) OVER w OR lead(key) OVER w != key THEN NULL
            WHEN lead(over_pedal) OVER w OR lead(bass_degree) OVER w = bass_degree THEN 'held'
            WHEN rise = 0 THEN 'chromatic'
            WHEN rise = 1 THEN 'ascending'
            WHEN rise = 6 THEN 'descending'
            WHEN rise IS NOT NULL THEN 'leap'
        END AS direction
    FROM with_pedals
    WINDOW w AS (ORDER BY position)
)
SELECT
    piece, measure, beat, onset, duration, key, mode, numeral,
    if(over_pedal, NULL, m.bass_degree) AS bass_degree, -- The degree of the bass note
    lag(m.direction) OVER (PARTITION BY piece ORDER BY position) AS approach, -- How it was reached
    m.direction, -- ascending, descending, chromatic, leap, held or pedal
    if(over_pedal, NULL, figures) AS figures, -- With the chord that it is applied to: 6 5/V
    array_to_string(allowed, ' or ') AS rule, -- The textbook's figures, if it has this step
    list_contains(allowed, m.figures) AS follows_rule
FROM moving m
LEFT JOIN (SELECT *, unnest(modes) AS mode FROM textbook) USING (mode, direction, bass_degree)
WHERE numeral IS NOT NULL
ORDER BY position
-- Summarised by:
SELECT mode, direction, bass_degree, rule,
    array_to_string(list(share ORDER BY chords DESC, figures)[:3], ', ')
        AS found, -- The three commonest figures
    sum(chords)::BIGINT AS count, -- How many chords there are
    arg_max(example, (chords, figures)) AS example, -- A place with the commonest figures
    round(100 * sum(chords * follows_rule::INTEGER) / sum(chords), 1)
        AS percent -- The share of chords that follow the rule
FROM (
    SELECT mode, direction, bass_degree, rule, figures, follows_rule, count(*) AS chords,
        arg_min(piece || ' bar ' || measure, position) AS example,
        format('{} ({:.0f}%)', figures,
            100 * chords / sum(chords) OVER (PARTITION BY mode, direction, bass_degree)) AS share
    FROM (SELECT *, row_number() OVER () AS position FROM places)
    WHERE follows_rule IS NOT NULL
    GROUP BY mode, direction, bass_degree, rule, figures, follows_rule
)
GROUP BY mode, direction, bass_degree, rule
ORDER BY mode, direction,
    instr(if(direction = 'ascending', '1234567', '1765432'), bass_degree[-1])
