"""Inputs built from Hypothesis draws."""
