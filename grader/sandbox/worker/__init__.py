"""What runs in a worker, the only process that runs a student's code. Nothing that it says is believed."""
