"""From predictions to scores: conventions, measuring, aggregating, and results."""
