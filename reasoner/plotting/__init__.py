"""Charts and diagrams, drawn with matplotlib from plain numbers and words."""
