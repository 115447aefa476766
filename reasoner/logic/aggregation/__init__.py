"""From all of a query's answers to its rows: joins, groups, aggregates and order."""
