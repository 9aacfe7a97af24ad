"""Find paperwork by its numbers, its words or its meaning. Only `models` and `bert` need the `find` extra."""
