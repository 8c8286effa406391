"""Checking a student's program, and setting exercises."""
