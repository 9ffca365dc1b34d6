"""Writes a shop that is the same every time: a home page, listing pages with pagination, and products."""

import random
from pathlib import Path

CATEGORIES = 40
PER_LISTING = 25
VOCABULARY = (
    "alloy bamboo canvas durable elegant fabric granite handmade insulated jacket kettle leather modular nylon "
    "organic portable quilted recycled steel travel urban vintage waterproof yarn zinc with and for the of in a "
    "café daily classic light strong soft"
)
WORDS = VOCABULARY.split()


def page_count(products: int) -> int:
    return 1 + products // PER_LISTING + products


def write(root: Path, products: int) -> None:
    """`products` must be a multiple of 1,000, so that every listing page is full."""
    chance = random.Random(1)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    categories = [f"{words(1).title()} {number}" for number in range(CATEGORIES)]
    menu = "".join(
        f'<li class="nav-item"><a href="/c/{c}/1.html">{name}</a></li>\n' for c, name in enumerate(categories)
    )
    names = [f"{words(3).title()} &amp; Co {number}" for number in range(products)]
    prices = [f"${chance.randint(100, 99999) / 100:.2f}" for _ in range(products)]

    def page(path: str, title: str, main: str) -> None:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(
            f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title} | Shop</title>'
            '<meta name="viewport" content="width=device-width"></head>\n'
            f'<body><header><a href="/index.html">Shop</a><nav class="main"><ul>\n{menu}</ul></nav></header>\n'
            f'<main id="main">{main}</main>\n<footer><a href="#main">Top</a><p>&copy; Shop</p></footer></body></html>\n',
            encoding="utf-8",
        )

    def link(product: int) -> str:
        return f'<a href="/p/{product}.html">{names[product]}</a>'

    page("index.html", "Home", "<h1>Home</h1>")
    for c, category in enumerate(categories):
        members = range(c, products, CATEGORIES)
        last = len(members) // PER_LISTING
        for number in range(1, last + 1):
            shown = members[(number - 1) * PER_LISTING : number * PER_LISTING]
            cards = "".join(
                f'<li class="card">{link(p)} <span class="card-price">{prices[p]}</span></li>\n'
                for p in shown
            )
            near = range(max(1, number - 2), min(last, number + 2) + 1)
            pager = "".join(f'<a href="{other}.html">{other}</a> ' for other in near)
            main = f'<h1>{category}</h1><ul class="grid">{cards}</ul><div class="pager">{pager}</div>'
            page(f"c/{c}/{number}.html", f"{category} page {number}", main)
    for p, name in enumerate(names):
        c = p % CATEGORIES
        description = "".join(f"<p>{words(50)} <b>{words(2)}</b> {words(50)}.</p>\n" for _ in range(6))
        facts = "".join(f"<tr><th>{words(1)}</th><td>{words(3)}</td></tr>" for _ in range(10))
        related = "".join(f"<li>{link(other)}</li>" for other in chance.sample(range(products), 4))
        page(
            f"p/{p}.html",
            name,
            '<ol class="breadcrumb"><li><a href="/index.html">Home</a></li>'
            f'<li><a href="/c/{c}/1.html">{categories[c]}</a></li><li>{name}</li></ol>\n'
            f'<article class="product"><h1 class="title">{name}</h1><span class="price">{prices[p]}</span> '
            f'<span class="sku">SKU-{p:06d}</span>\n<h2>Description</h2><div class="description">{description}</div>'
            f'<h2>Specifications</h2><table>{facts}</table></article>\n<h2>Related</h2><ul class="related">{related}</ul>',
        )
