"""Opens the window, or says why it cannot."""

from tdlab.ui.display import check_display, missing_library
from tdlab.ui.model.document import named_document


def launch(source: str) -> int:
    document = named_document(source)
    check_display()
    try:
        from tdlab.ui.application import run_application
    except ImportError as error:
        raise missing_library(error) from None
    return run_application(document)
