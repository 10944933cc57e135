import pytest


@pytest.fixture(autouse=True)
def _own_database(database):
    """Every test here stores what it imports."""
