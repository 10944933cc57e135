"""What is running. docs/runtime.md explains its tasks, threads and races."""
