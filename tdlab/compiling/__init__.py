"""Turns marked code into cached machine code."""
