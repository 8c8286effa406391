"""Opens the window, or says why it cannot."""

from collections.abc import Callable
from typing import Any

from tdlab.ui.display import check_display, missing_library
from tdlab.ui.model.document import Document, built_in_document
from tdlab.ui.model.opening import opened


def launch(source: str, then: Callable[[Any], object] | None = None) -> int:
    """`then` is given the window, once that shows."""
    if not isinstance(document := opened(source), Document):
        found, document = document, built_in_document("cliff")
        then = lambda window: window.filing.show(found)  # noqa: E731
    check_display()
    try:
        from tdlab.ui.application import run_application
    except ImportError as error:
        raise missing_library(error) from None
    return run_application(document, then)
