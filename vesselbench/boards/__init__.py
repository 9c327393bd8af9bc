"""Leaderboards: entries, the rules that they must keep, and the pages made from them."""
