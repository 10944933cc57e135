"""Links by which signed-in colleagues read one branch of a chat."""
