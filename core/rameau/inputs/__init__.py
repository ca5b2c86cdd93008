"""From what a user names to pieces, sheets and analyses, one file at a time."""
