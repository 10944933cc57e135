"""How far the property tests look, and from which seed.

Left alone they try the same examples on every run, so that a failure is the change's.
"""

import os
import secrets

from hypothesis import HealthCheck, settings

if os.environ.get("PROPERTY_SEED") == "fresh":  # chosen once: the workers inherit it
    os.environ["PROPERTY_SEED"] = str(secrets.randbelow(10**9))
SEED = os.environ.get("PROPERTY_SEED")
SCALE = int(os.environ.get("PROPERTY_SCALE", 1))

settings.register_profile(
    "holdfast",
    max_examples=100 * SCALE,
    derandomize=not SEED,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("holdfast")


def examples(count):
    """For a test that wants more or fewer than the usual hundred."""
    return settings(max_examples=count * SCALE)
