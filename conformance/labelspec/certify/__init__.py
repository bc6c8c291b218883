"""Proved scores on the user's own graph. docs/certificate.md has the proof."""
