"""Arrays in, arrays out: no pandas and no input or output."""
