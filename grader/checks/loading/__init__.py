"""Loading a course's code in the trusted process, so that ordinary tests reach the student's code."""
