"""Answer files, in YAML or Markdown: reading them as people type them, and writing them."""
