"""Nodes as processes: their parameters, their supervision and their launch descriptions."""
