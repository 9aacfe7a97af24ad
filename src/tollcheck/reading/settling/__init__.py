"""From printed figures and events to one quantity."""
