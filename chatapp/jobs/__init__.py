"""Work for later, as rows that any process can claim."""
