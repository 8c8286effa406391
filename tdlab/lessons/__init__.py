"""Lessons: pages that set a run or a study up, and questions that the engine answers."""
