"""Which models write dossiers with the fewest inventions for the money."""
