"""Runs programs on real TensorFlow, in other processes, and compares their numbers."""
