"""Bringing chats in from other products' exports, and from our own."""
