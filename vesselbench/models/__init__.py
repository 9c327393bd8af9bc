"""From folds to models: what identifies a fit, and where it is kept."""
