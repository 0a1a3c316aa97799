"""A course folder and its settings."""
