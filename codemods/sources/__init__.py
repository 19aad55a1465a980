"""Finding the user's files, and turning their bytes into Python text and back."""
