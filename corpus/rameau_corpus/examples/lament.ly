\version "2.24.0"

\header {
  title = "A lament bass, a suspension and a Picardy third"
}

global = { \key a \minor \time 4/4 }

soprano = { c''4 b' d'' e''\fermata | e'' f'' e'' e''8 d'' | cis''1\fermata }
alto = { e'4 g' a' gis' | a' a'~ a' gis' | e'1 }
tenor = { c'4 e' d' b | c' b b b | a1 }
bass = { a4 g f e\fermata | c d e e | a,1\fermata }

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
