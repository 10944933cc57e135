"""Files that users attach: how they are read, and how they are kept."""
