"""The files of a project, and what the names in them stand for."""
