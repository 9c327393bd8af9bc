"""What plugins and the core agree on: the hooks, and the records that pass through them."""
