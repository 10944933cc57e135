"""Words as the full-text indexes hold them, for chats and files alike."""
