//! Plugins in each language, from `new` through `build` to `crawl`.

mod commands;
mod examples;
mod projects;
mod roles;
mod rust_config;
mod templates;

/// Makes a test of a function for each of these languages.
macro_rules! for_each {
    ($test:ident: $($language:ident)*) => {
        mod $test {
            $(#[test]
            fn $language() {
                super::$test(stringify!($language));
            })*
        }
    };
}

use for_each;
