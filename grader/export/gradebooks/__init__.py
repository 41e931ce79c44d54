"""Marks for an LMS's gradebook."""
