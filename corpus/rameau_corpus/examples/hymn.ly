\version "2.24.0"

\header {
  title = "A hymn phrase with an applied dominant"
}

global = { \key c \major \time 4/4 \partial 4 }

soprano = { c''4 | c'' c'' b' b' | c'' c'' b'\fermata c'' | c'' d'' c'' b' | c''2.\fermata }
alto = { g'4 | g' a' g' g' | g' a' g' g' | a' a' g' g'8 f' | e'2. }
tenor = { e'4 | e' d' d' d' | e' d' d' e' | f' f' e' d' | c'2. }
bass = { c4 | e f g f | e fis g\fermata c | f f g g, | c2.\fermata }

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
