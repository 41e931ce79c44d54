"""What a check sets around a call, such as patches, `sys.argv` and warning filters, carried over to the worker."""
