"""The local pages of `serve` and `review`: routes and wiring."""
