"""The page of a lesson, drawn as a slide."""
