"""The requests' models. Only their views import them, since pydantic is heavy."""
