"""Class lists and gradebook sheets, and which row is which student."""
