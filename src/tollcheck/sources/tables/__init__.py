"""Tables among located lines, whether their cells are a sheet's, or are parted by a mark or by spaces."""
