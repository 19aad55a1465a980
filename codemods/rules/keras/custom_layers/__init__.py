"""Layers, cells and models that a project defines, and what their instances have lost."""
