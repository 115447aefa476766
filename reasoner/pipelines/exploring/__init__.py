"""What a newcomer to a graph looks at: its schema, entities and rules, and how good its predictors are."""
