"""The page on which answers and code are marked."""
