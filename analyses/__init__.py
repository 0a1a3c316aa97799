"""The experiments behind the handouts: one module for each."""
