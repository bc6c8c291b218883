"""Holds a run against a baseline, and updates the baseline."""
