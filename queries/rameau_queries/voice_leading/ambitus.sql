-- Each voice's range over all the pieces, and its notes outside the textbook range.
--
-- Voices of one name count together; voice-ranges gives each piece's, and out-of-range the places.
-- The textbook ranges are soprano C4-G5, alto G3-D5, tenor C3-G4 and bass E2-C4.
-- Compared by highest, within voice.
-- Drawn as ranges from lowest to highest, by voice, beside textbook.
FROM voice_ranges
-- Summarised by:
SELECT
    voice,
    arg_min(lowest, lowest_midi) AS lowest, -- Its lowest pitch
    arg_max(highest, highest_midi) AS highest, -- Its highest pitch
    max(textbook) AS textbook, -- The textbook's range, for a singer
    sum(struck)::BIGINT AS notes, -- Notes struck
    sum(below)::BIGINT AS below, -- Those under the textbook's range
    sum(above)::BIGINT AS above, -- Those over it
    arg_min(piece, (lowest_midi, position)) AS lowest_in, -- The first piece with its lowest pitch
    arg_max(piece, (highest_midi, -position)) AS highest_in -- The first with its highest
FROM (SELECT *, row_number() OVER () AS position FROM places)
GROUP BY voice
ORDER BY min(position)
