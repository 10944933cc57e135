"""What Prometheus can scrape. Each process counts its own."""

from prometheus_client import Counter, Gauge, Histogram

RUNNING = Gauge("holdfast_running_answers", "Answers that this process is running.")
STREAMS = Gauge("holdfast_open_streams", "Readers connected to this process.")
REFUSED = Counter("holdfast_refused_answers", "Answers refused for lack of room.")
OUTCOMES = Counter(
    "holdfast_answers", "Answers that this process ended.", ["status", "reason"]
)
FIRST_TOKEN = Histogram(
    "holdfast_first_token_seconds",
    "From asking a model to its first delta.",
    buckets=[0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600],
)
COMMIT_LAG = Histogram(
    "holdfast_commit_lag_seconds",
    "From a delta's arrival to its commit.",
    buckets=[0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 1, 5, 30],
)
