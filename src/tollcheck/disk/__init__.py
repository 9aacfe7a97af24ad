"""Where tollcheck keeps its own files, and how it writes any."""
