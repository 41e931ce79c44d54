"""After the scores are written: the smallest failing example, a trace of it, and a repair. It changes no points."""
