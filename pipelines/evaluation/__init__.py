"""Scores, their intervals, and wrong answers by kind."""
