"""Segmenting photos that belong to no database."""
