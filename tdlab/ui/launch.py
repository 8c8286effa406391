"""Opens the window, or says why it cannot."""

from collections.abc import Callable
from typing import Any

from tdlab.core.plugins import NeedsCode
from tdlab.files.saved_run import Loaded
from tdlab.ui.display import check_display, missing_library
from tdlab.ui.model.document import Document, built_in_document
from tdlab.ui.model.opening import opened


def launch(
    source: str, then: Callable[[Any], object] | None = None, legend: str | None = None
) -> int:
    """`then` is given the window, once that shows."""
    try:
        found = opened(source, legend, go_on=lambda share: False)
    except NeedsCode:
        found = None
    if isinstance(found, Loaded):  # it is sound
        found = None
    if found is None:  # the window asks, or shows the replay
        then = lambda window: window.filing.open(source)  # noqa: E731
    elif not isinstance(found, Document):
        then = lambda window: window.filing.show(found)  # noqa: E731
    document = found if isinstance(found, Document) else built_in_document("cliff")
    check_display()
    try:
        from tdlab.ui.application import run_application
    except ImportError as error:
        raise missing_library(error) from None
    return run_application(document, then)
