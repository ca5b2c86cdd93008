\version "2.24.0"

\header {
  title = "A minuet in two parts that visits the dominant"
}

global = { \key g \major \time 3/4 }

right = \relative d'' {
  d4 b8 c d4 | e c8 d e4 | a, fis8 g a4 | b a8 b g4 |
  e' d cis | d2 c4 | b8 c a4 fis | g2. \bar "|."
}

left = \relative g {
  g2 b4 | c2 c4 | d d, fis | g2 b4 |
  g a a, | d fis d | g c, d | g,2.
}

\score {
  \new PianoStaff <<
    \new Staff { \global \right }
    \new Staff { \global \clef bass \left }
  >>
}
