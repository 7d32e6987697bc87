"""A package for each paper: its published figures, its experiments, and its claims."""
