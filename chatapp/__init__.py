"""The Django project. `docs/architecture.md` is the map."""
