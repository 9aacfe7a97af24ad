"""The record: periods, their original files and the reviewers' decisions, in SQLite; and results with those applied."""
