"""Writing a dossier in three steps, each with a model or without."""
