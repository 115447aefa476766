"""The meta-learner over the members' features: its examples, its network, and its fitting."""
