//! The pages of the demo's shop, made up from their paths.

const CATEGORIES: [&str; 4] = ["Kitchen", "Garden", "Travel", "Office"];
const MATERIALS: [&str; 7] = ["Bamboo", "Canvas", "Copper", "Granite", "Linen", "Oak", "Steel"];
const THINGS: [&str; 9] = ["basket", "bench", "bottle", "clock", "kettle", "lamp", "rack", "stool", "tray"];
const PER_PAGE: usize = 10;

/// The page at a path, in a shop of so many products.
pub fn page(path: &str, products: u32) -> Option<String> {
    let number = |text: &str| text.parse::<usize>().ok();
    let (title, content) = match path.split('/').collect::<Vec<_>>()[1..] {
        [""] => ("Home".into(), "<h1>Welcome</h1>".into()),
        ["category", category, page] => listing(number(category)?, number(page)?, products as usize)?,
        ["product", id] => product(number(id).filter(|id| *id < products as usize)?),
        _ => return None,
    };
    let links = CATEGORIES
        .iter()
        .enumerate()
        .map(|(index, name)| format!("<a href=\"/category/{index}/1\">{name}</a> "));
    Some(format!(
        "<!doctype html><title>{title} | Demo shop</title><nav>{}</nav><main>{content}</main>",
        String::from_iter(links)
    ))
}

fn name(id: usize) -> String {
    format!("{} {} no. {id}", MATERIALS[id % MATERIALS.len()], THINGS[id % THINGS.len()])
}

fn price(id: usize) -> String {
    format!("${}.{:02}", 5 + id * 37 % 200, id * 13 % 100)
}

fn listing(category: usize, page: usize, products: usize) -> Option<(String, String)> {
    let title = format!("{}, page {page}", CATEGORIES.get(category)?);
    let mut ids =
        (category..products).step_by(CATEGORIES.len()).skip(page.checked_sub(1)?.checked_mul(PER_PAGE)?);
    let card = |id| {
        format!(
            "<li class=\"card\"><a href=\"/product/{id}\">{}</a> <span class=\"card-price\">{}</span>",
            name(id),
            price(id)
        )
    };
    let cards: String = ids.by_ref().take(PER_PAGE).map(card).collect();
    let next =
        ids.next().map(|_| format!("<a class=\"next\" href=\"{}\">Next</a>", page + 1)).unwrap_or_default();
    let content = format!("<h1>{title}</h1><ul>{cards}</ul><div class=\"pager\">{next}</div>");
    Some((title, content))
}

fn product(id: usize) -> (String, String) {
    let facts = format!("<span class=\"price\">{}</span> <span class=\"sku\">SKU-{id:06}</span>", price(id));
    (name(id), format!("<article class=\"product\"><h1>{}</h1>{facts}</article>", name(id)))
}
