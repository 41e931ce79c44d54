"""Folders, zips and LMS downloads as submissions: `discovery` finds the students, `select_files` reads one."""
