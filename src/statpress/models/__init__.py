"""Formulas and DataFrames in, immutable results out, each with its plot and its table."""
