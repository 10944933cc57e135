"""Questions and instructions that people keep, to ask them again."""
