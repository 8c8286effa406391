"""The slider for the speed of playback, which moves by itself until the user sets it."""

import math
import time

from PySide6.QtCore import QTimer, Signal

from tdlab.core.rounding import format_number, round_decimals
from tdlab.ui.session.default_speed import default_speed
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets.fields import Slider
from tdlab.ui.widgets.labels import label, plain_tooltip
from tdlab.ui.widgets.layouts import column, fill
from tdlab.ui.worker.frame import Frame

# In steps per second. None is full speed.
LIMITED_SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000, 3000, 10_000, 30_000, 10**5, 10**6)
SPEEDS = (*LIMITED_SPEEDS, None)
MEASURED_ABOVE = 1000  # Only at higher speeds can the run fall behind.
MEASURING_SECONDS = 0.5
TICK_MS = 100
WIDTH = 128
TOOLTIP = "The speed starts slow and rises, until you set one. Run > Automatic speed resumes that."


class SpeedControl(Panel):
    """Shows the chosen speed above the slider, or the real speed if the run falls behind."""

    automatic_changed = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.is_automatic = True
        self.slider = Slider("Speed", len(SPEEDS) - 1)
        self.slider.setToolTip(plain_tooltip(TOOLTIP))
        self.caption = label(style="range")
        fill(self, column(self.caption, self.slider, spacing=0))
        self.setFixedWidth(WIDTH)
        self._seconds_played = 0.0  # in this run
        self._last_tick = 0.0
        self._is_moving_itself = False
        self._measurement_time = time.monotonic()  # when the current measurement began
        self._measurement_step = 0
        self._ticker = QTimer(self, interval=TICK_MS)
        self._ticker.timeout.connect(self._on_tick)
        self.slider.valueChanged.connect(self._on_slider_moved)
        self.slider.sliderPressed.connect(lambda: self.set_automatic(False))
        session.playback.playing_changed.connect(self._on_playing_changed)
        session.runs.switched.connect(self._start_slow)
        self._start_slow()

    @property
    def speed(self) -> int | None:
        return SPEEDS[self.slider.value()]

    def set_automatic(self, is_automatic: bool) -> None:
        if is_automatic != self.is_automatic:
            self.is_automatic = is_automatic
            self.automatic_changed.emit(is_automatic)
            self._start_slow()

    def draw(self, frame: Frame) -> None:
        speed = self.speed
        seconds = time.monotonic() - self._measurement_time
        is_fast = speed is None or speed > MEASURED_ABOVE
        if not (self.session.playback.playing and is_fast and seconds > MEASURING_SECONDS):
            return
        measured = (frame.step - self._measurement_step) / seconds
        if speed is None or measured < 0.8 * speed:
            prefix = "Compiling" if self.session.worker.compiling else "Speed"
            self._show(f"{prefix}: {_format_speed(measured)}/s")
        else:
            self._show_chosen_speed()

    def _start_slow(self) -> None:
        self._seconds_played = 0.0
        self._follow_default()

    def _on_tick(self) -> None:
        now = time.monotonic()
        self._seconds_played += now - self._last_tick
        self._last_tick = now
        self._follow_default()

    def _follow_default(self) -> None:
        """Move the slider to the position nearest to the default speed, unless the user set it."""
        if self.is_automatic:
            wanted = default_speed(self.session.config.world, self._seconds_played)
            nearest = min(LIMITED_SPEEDS, key=lambda speed: abs(math.log(speed / wanted)))
            self._is_moving_itself = True
            self.slider.setValue(SPEEDS.index(nearest))
            self._is_moving_itself = False

    def _on_slider_moved(self) -> None:
        if not self._is_moving_itself:
            self.set_automatic(False)
        self.session.playback.set_speed(self.speed)
        self._show_chosen_speed()

    def _on_playing_changed(self) -> None:
        self._last_tick = time.monotonic()
        if self.session.playback.playing:
            self._ticker.start()
        else:
            self._ticker.stop()
        self._show_chosen_speed()

    def _show_chosen_speed(self) -> None:
        speed = self.speed
        if speed is None:
            self._show("Speed: flat out")
        elif speed > MEASURED_ABOVE:
            self._show(f"Speed: {_format_speed(speed)}/s")
        else:
            self._show(f"Speed: {speed:,} step{'s' if speed > 1 else ''}/s")

    def _show(self, text: str) -> None:
        """Set the caption, and begin a new measurement of the real speed."""
        self.caption.setText(text)
        self._measurement_time = time.monotonic()
        self._measurement_step = self.session.frame.step if self.session.frame else 0


def _format_speed(steps_per_second: float) -> str:
    if steps_per_second >= 1e6:
        return f"{format_number(steps_per_second / 1e6, '.3g')} million"
    return format_number(round_decimals(steps_per_second, -2), ",.0f")
