"""A PDF as it is laid out: glyphs to runs, lines, columns, stacks and blocks."""
