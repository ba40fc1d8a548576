"""The Merge tab: greedy merging, live, with its timeline and inspector."""
