"""What reviewers see: the queue, transcripts, running answers and the dashboard."""
