"""Publishes a recording, no faster than the nodes can take it."""
