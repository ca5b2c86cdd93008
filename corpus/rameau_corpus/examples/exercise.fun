; Model-labelled, as an example.
C: I IV
V V7
I
