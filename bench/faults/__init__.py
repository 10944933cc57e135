"""A seeded fault run against real processes. See docs/faults.md."""
