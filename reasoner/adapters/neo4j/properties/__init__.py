"""The properties of entities and edges, as those of nodes and relationships."""
