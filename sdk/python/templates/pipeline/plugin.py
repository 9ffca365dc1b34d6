"""{{name}}: sees each item on its way to the feeds."""

from crawlbox import Item, Pipeline


class Main(Pipeline):
    def process_item(self, item: Item) -> Item:
        item["pipeline"] = "{{name}}"
        return item
