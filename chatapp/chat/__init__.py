"""What is stored: conversations, messages, chunks, and how an answer ends."""
