"""The page's routes, a module for each view."""
