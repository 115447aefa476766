"""What jobs run on: compiled loops, the cores, and the clock that their time limits go by."""
