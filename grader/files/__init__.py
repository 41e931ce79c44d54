"""Reading and writing files: decoding, YAML with line numbers, versioned JSON, atomic writes, the output folder."""
