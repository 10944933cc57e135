"""Searching the web, and downloading its pages."""
