"""Results as the page shows them: in plain words, and with drawings."""
