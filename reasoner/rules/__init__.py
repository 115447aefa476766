"""MMD-NSL: mining context-aware rules."""
