"""Keys to the API, and who may use it."""
