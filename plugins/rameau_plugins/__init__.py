"""The analyzers, readers and writers that come with Rameau."""
