"""Results as people read them, for the commands and the console alike."""
