"""ULTRA (Galkin et al. 2024): a network that reads the facts around a query, and knows no entity by name."""
