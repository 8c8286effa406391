"""Opens the window, or says why it cannot."""

from collections.abc import Callable
from typing import Any

from tdlab.core.plugins import NeedsCode
from tdlab.ui.display import check_display, missing_library
from tdlab.ui.model.document import Document, built_in_document
from tdlab.ui.model.opening import opened


def launch(
    source: str, then: Callable[[Any], object] | None = None, legend: str | None = None
) -> int:
    """`then` is given the window, once that shows."""
    try:
        if not isinstance(document := opened(source, legend), Document):
            found, document = document, built_in_document("cliff")
            then = lambda window: window.filing.show(found)  # noqa: E731
    except NeedsCode:  # the window asks
        document, then = built_in_document("cliff"), lambda window: window.filing.open(source)
    check_display()
    try:
        from tdlab.ui.application import run_application
    except ImportError as error:
        raise missing_library(error) from None
    return run_application(document, then)
