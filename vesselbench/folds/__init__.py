"""From cases to folds: splits, and the protocols that define what is comparable."""
