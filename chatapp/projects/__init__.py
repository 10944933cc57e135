"""Projects: instructions and files that several chats have in common."""
