"""`reasoner mcp`."""
