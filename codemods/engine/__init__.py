"""Runs the rules over a project, and applies their fixes."""
