"""Read-only questions about the user's project, answered once for all rules."""
