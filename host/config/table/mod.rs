//! The one table of settings: each with its type, Scrapy's names, its default and what a spider may do.

use super::Definition;

/// Declares typed keys and lists their rows as `ROWS`. A row reads:
/// `KEY: Type = "dotted.name" | "SCRAPY_NAME", kind, "default", what a spider may do;`
macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $key:ident: $type:ty = $name:literal $(| $scrapy:literal)*, $kind:expr, $default:expr, $may:expr;)*) => {
        #[allow(unused_imports, reason = "each section uses some")]
        use $crate::config::{Kind::{self, *}, Seconds, SpiderMay::*};
        $(
            $(#[doc = $doc])+
            pub const $key: $crate::config::Key<$type> = $crate::config::Key(
                $crate::config::Definition {
                    name: $name,
                    scrapy_names: &[$($scrapy),*],
                    kind: $kind,
                    default: $default,
                    spider_may: $may,
                    doc: concat!($($doc),+),
                },
                std::marker::PhantomData,
            );
        )*
        pub(super) const ROWS: &[&$crate::config::Definition] = &[$(&$key.0),*];

        #[test]
        fn every_default_has_the_type_of_its_key() {
            let settings = $crate::config::Settings::default();
            $(let _: $type = settings.get(&$key);)*
            assert!(ROWS.iter().all(|row| $crate::config::Definition::named(row.name).is_some()));
        }
    };
}

pub mod budget;
pub mod crawl;
pub mod job;
pub mod limits;
pub mod middleware;
pub mod network;
pub mod output;

pub(super) const SECTIONS: &[(&str, &[&Definition])] = &[
    ("The crawl", crawl::ROWS),
    ("The network", network::ROWS),
    ("Stock middlewares", middleware::ROWS),
    ("Jobs and feeds", job::ROWS),
    ("Archives, files and logs", output::ROWS),
    ("Budgets", budget::ROWS),
    ("Limits of a plugin", limits::ROWS),
];

/// Every row.
pub fn all() -> impl Iterator<Item = &'static Definition> {
    SECTIONS.iter().flat_map(|(_, rows)| rows.iter().copied())
}

/// The rows under `plugins.NAME`, each with its key there.
pub fn of_plugin(name: &str) -> impl Iterator<Item = (&'static str, &'static Definition)> {
    all().filter_map(move |row| {
        Some((row.name.strip_prefix("plugins.")?.strip_prefix(name)?.strip_prefix('.')?, row))
    })
}
