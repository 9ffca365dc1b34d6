"""Runs the named suites, or all of them. `bench/run` calls this inside a network that has only loopback."""

import importlib
import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__)
    known = [
        path.stem
        for path in sorted(here.parent.glob("*.py"))
        if path != here and "\ndef main(" in path.read_text()
    ]
    for name in sys.argv[1:] or known:
        if name not in known:
            raise SystemExit(f"there is no suite {name}; there are {', '.join(known)}")
        importlib.import_module(name).main()


if __name__ == "__main__":
    main()
