"""Finds what changed between Keras 2 and 3 by running both. docs/survey.md describes it."""
