"""Where the work runs and its results go: DuckDB, shards, a cluster, and private folders."""
