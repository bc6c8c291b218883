"""The runner. Nothing here knows any op by name."""
