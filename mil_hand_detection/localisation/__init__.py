"""Responses -> where the hand is."""
