"""Opens a plugin that is written on the SDK."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1.setup import Activation, Role

from .. import roles
from . import config
from .driver import Driver, driver_of
from .items import to_json
from .parts import ROLE_HOOKS, SPIDER_HOOKS, Part


@dataclass
class Opened:
    """A plugin that is ready for its hooks."""

    driver: Driver
    parts: dict[int, Part] = field(default_factory=dict)
    components: list[roles.Plugin] = field(default_factory=list)

    def close(self, reason: str) -> None:
        """Closes each of its classes."""
        self.driver.close(reason)
        for component in self.components:
            component.close(reason)


def classes_in(module: ModuleType) -> list[type]:
    """The classes that a module defines, that fill a role, and that none of the others extends."""
    hooks = [hook for hooks in ROLE_HOOKS.values() for hook in hooks]
    found = [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and value.__module__ == module.__name__
        and (issubclass(value, roles.Spider) or any(hasattr(value, hook) for hook in hooks))
    ]
    return [cls for cls in dict.fromkeys(found) if not any(cls in other.__mro__[1:] for other in found)]


def open_plugin(classes: list[type], values: dict[str, Any], activation: Activation) -> Opened:
    """Makes one object of each class, configures it and adds its parts."""
    components = [cls() for cls in classes]
    spiders = [component for component in components if isinstance(component, roles.Spider)]
    if len(spiders) > 1:
        raise ValueError(
            f"a plugin has one spider, but this has {json.dumps([type(s).__name__ for s in spiders])}"
        )
    start_urls = values.pop("start-urls", None)
    if start_urls and spiders:
        spiders[0].start_urls = start_urls
    config.apply(components, values)
    opened = Opened(driver_of(spiders[0] if spiders else None))
    opened.components = [component for component in components if isinstance(component, roles.Plugin)]
    for plugin in opened.components:
        plugin.open()
    for spider in spiders:
        activation.add_part("", Role.SPIDER, 0, SPIDER_HOOKS)
        activation.set_domains([str(domain) for domain in spider.allowed_domains])
        for name, value in spider.custom_settings.items():
            activation.set_setting(name, to_json(value))
    for component in components:
        name = type(component).__name__ if len(components) > 1 else ""
        order = getattr(component, "order", roles.Plugin.order)
        for role in ROLE_HOOKS:
            Part(component, role, opened.driver).join(opened.parts, activation, name, order)
    if all(getattr(component, "stateless", False) for component in components):
        activation.set_stateless()
    return opened
