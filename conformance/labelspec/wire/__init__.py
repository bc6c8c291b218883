"""The wire protocol, from both ends."""
