"""The command line: options and exit statuses. Heavy imports wait until a command runs."""
