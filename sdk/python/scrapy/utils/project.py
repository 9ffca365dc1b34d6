"""The project's settings."""

from __future__ import annotations

from ..settings import Settings

_module: str | None = None


def get_project_settings() -> Settings:
    """The defaults with the project's settings.py on top."""
    settings = Settings()
    if _module:
        settings.setmodule(_module)
    return settings
