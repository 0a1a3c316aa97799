"""PDFs: a Document becomes Typst source, which is compiled in a worker."""
