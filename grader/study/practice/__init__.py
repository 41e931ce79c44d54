"""Turning a review log into due questions."""
