"""Neo4j as a store. Only `connection` and the modules that use it import the driver."""
