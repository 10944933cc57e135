"""The admin site, and its stock pages. None of those shows a user's words."""
