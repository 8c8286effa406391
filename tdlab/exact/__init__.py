"""Exact values of finite worlds."""
