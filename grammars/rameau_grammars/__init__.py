"""The Lark grammars of the text formats that Rameau reads."""
