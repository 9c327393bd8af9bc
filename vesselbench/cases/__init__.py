"""From files to cases: finding, checking and reading databases."""
