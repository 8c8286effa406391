from tests.support.slides import slide_renderer, slides  # noqa: F401
