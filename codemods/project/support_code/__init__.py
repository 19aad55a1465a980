"""Knows the support code in a project: where it lies, what it holds and who imports it."""
