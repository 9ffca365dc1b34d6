"""Prints a feed as one JSON array, as Python's own readers see it."""

import csv
import gzip
import json
import sys
from xml.etree import ElementTree


def value_of(element):
    if len(element) == 0:
        return element.text or ""
    if all(child.tag == "value" for child in element):
        return [value_of(child) for child in element]
    return {child.get("name", child.tag): value_of(child) for child in element}


READERS = {
    "jsonl": lambda file: [json.loads(line) for line in file],
    "json": json.load,
    "csv": lambda file: list(csv.reader(file, strict=True)),
    "xml": lambda file: [value_of(item) for item in ElementTree.parse(file).getroot()],
}

name = sys.argv[1]
with (gzip.open if name.endswith(".gz") else open)(name, "rt", encoding="utf-8", newline="") as file:
    print(json.dumps(READERS[name.removesuffix(".gz").rpartition(".")[2]](file)))
