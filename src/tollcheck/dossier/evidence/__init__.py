"""The sources of a dossier: listing, fetching and freezing them, and opening the bundle again."""
