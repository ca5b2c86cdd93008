; Model-labelled, as an example.
a: i v6 iv6 V
i6 iiø6.5 V - V7
I
