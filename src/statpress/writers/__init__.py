"""From Documents to the files of a site."""
