"""What each user has used, and may use."""
