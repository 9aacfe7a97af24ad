"""Files to located lines, tables, statements and contracts."""
