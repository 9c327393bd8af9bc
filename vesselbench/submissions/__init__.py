"""Predictions made elsewhere: pairing their files with images, and reading them rightly."""
