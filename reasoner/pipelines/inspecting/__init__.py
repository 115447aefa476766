"""Looking into the stored graph: its constraints, and the paths between its entities."""
