"""A whole class: grading it here or on a cluster, merging shards, and keeping its output folder up to date."""
