"""The workspace for others: an HTTP API with a page, and tools for assistants. Only `cli` imports this."""
