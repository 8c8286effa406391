"""Cuts long work into slices of about equal time, between which Python gets a turn."""


class Pace:
    def __init__(self, seconds: float, first: int) -> None:
        self.seconds = seconds
        self.steps = first

    def steps_in(self, seconds: float) -> int:
        return max(1, round(self.steps * seconds / self.seconds))

    def measure(self, steps: int, seconds: float) -> None:
        fitting = int(steps * self.seconds / max(seconds, 1e-7))
        if steps >= self.steps or seconds > self.seconds:  # a short call says little about speed
            self.steps = max(1, min(fitting, 8 * self.steps))
