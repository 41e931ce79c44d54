"""Finding the causes of failed checks. Nothing here can change points."""
