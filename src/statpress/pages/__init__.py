"""From the source of a page to its Document."""
