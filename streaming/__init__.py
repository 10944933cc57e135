"""Plain Python with no Django: how a model's stream is read, and how it is shown."""
