-- Which scale degrees the voice called Bass sings, by mode.
SELECT mode, degree, count(*) AS notes
FROM notes
WHERE lower(voice) = 'bass'
GROUP BY mode, degree
ORDER BY mode, notes DESC, degree
