\version "2.24.0"

\header {
  title = "An exercise with fifths, octaves and a rising seventh"
}

global = { \key c \major \time 4/4 }

soprano = { g'2 a' | b' b' | c''1 }
alto = { e'2 f' | g' f' | g'1 }
tenor = { c'2 c' | d' d' | e'1 }
bass = { c2 f | g g | c1 }

\score {
  \new ChoirStaff <<
    \new Staff <<
      \global
      \new Voice = "Soprano" { \voiceOne \soprano \bar "|." }
      \new Voice = "Alto" { \voiceTwo \alto }
    >>
    \new Staff <<
      \global
      \clef bass
      \new Voice = "Tenor" { \voiceOne \tenor }
      \new Voice = "Bass" { \voiceTwo \bass }
    >>
  >>
}
