//! The table of settings as Markdown.

use super::{SpiderMay, table};

/// The reference of all settings, one table per section. A test holds `docs/settings.md` to it.
pub fn reference() -> String {
    let mut text = String::new();
    for (title, rows) in table::SECTIONS {
        text += &format!(
            "\n## {title}\n\n| Setting | Scrapy's name | Default | A spider may | Meaning |\n|---|---|---|---|---|\n"
        );
        for row in *rows {
            let code = |name: &str| if name.is_empty() { String::new() } else { format!("`{name}`") };
            let scrapy: Vec<_> = row.scrapy_names.iter().map(|name| code(name)).collect();
            let spider = match row.spider_may {
                SpiderMay::Set => "set".into(),
                SpiderMay::Lower | SpiderMay::Tighten => "lower".into(),
                SpiderMay::Raise => "raise".into(),
                SpiderMay::SetWith(grant) => format!("set, with `{grant}`"),
                SpiderMay::SetSecret => "set, not read".into(),
                SpiderMay::Read => "read".into(),
                SpiderMay::Nothing => "nothing".into(),
            };
            let cells = [code(row.name), scrapy.join(", "), code(row.default), spider, row.doc.trim().into()];
            text += &format!("| {} |\n", cells.map(|cell: String| cell.replace('|', "\\|")).join(" | "));
        }
    }
    text
}
