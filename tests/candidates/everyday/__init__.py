"""Candidates with one everyday bug each, written from the specification alone."""
