"""Finding a quote in a document, and a figure on a line. Nothing is matched loosely."""

from tollcheck.grounding.figures import figures_on
from tollcheck.grounding.quotes import collapsed, lines_with

__all__ = ["collapsed", "figures_on", "lines_with"]
