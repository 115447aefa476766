"""Jobs on a workspace: each reads a snapshot, and some write facts or an artifact."""
