"""A model reads the notes that the rules hold. Code checks what it says, and does the sum."""

from tollcheck.second_reader.proposing import as_decision, propose, question_for
from tollcheck.second_reader.review import SecondReader

__all__ = ["SecondReader", "as_decision", "propose", "question_for"]
