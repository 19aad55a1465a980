"""What tfmod prints."""
