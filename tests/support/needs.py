"""What a test does when something that it needs is not on this machine."""

import os

import pytest


def missing(advice):
    """Skip with advice on what to install. In CI nothing may be missing."""
    if os.environ.get("CI"):
        pytest.fail(advice)
    pytest.skip(advice)
