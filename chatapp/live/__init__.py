"""What is running: runners, the writer, feeds and their readers."""
