"""Rule sets in files: our own format, and those of other miners."""
