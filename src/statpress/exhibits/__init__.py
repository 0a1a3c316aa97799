"""Figures, tables and number formats: where the statistics and the pages meet."""
