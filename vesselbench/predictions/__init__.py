"""From models to predictions on disk, in a process of their own."""
