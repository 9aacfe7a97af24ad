"""What remarks do: who speaks, of what, and whether it changes the quantity."""
