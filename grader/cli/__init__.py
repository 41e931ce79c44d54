"""The commands: arguments, wiring and exit codes. Each imports what it needs when run, to keep start-up short."""
