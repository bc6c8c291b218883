"""Checks that several ops share."""
