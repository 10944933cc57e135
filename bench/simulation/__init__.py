"""The real runtime and SQLite, in virtual time, under faults that a seed decides."""
