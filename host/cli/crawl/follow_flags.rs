//! The flags of the stock spider. They become its arguments.

use clap::{ArgMatches, Args, FromArgMatches};
use serde_json::{Value, json};

use super::super::setup_flags::pair;
use crate::{Crawl, Result};

#[derive(Args)]
#[command(
    next_help_heading = "For URL targets (a selector is CSS, or XPath when it starts with /, ./ or a bracket)"
)]
struct Written {
    /// Add a field with the first match, or null
    #[arg(long, value_name = "NAME=SELECTOR", value_parser = pair)]
    field: Vec<(String, String)>,
    /// Add a field with all matches
    #[arg(long, value_name = "NAME=SELECTOR", value_parser = pair)]
    list: Vec<(String, String)>,
    /// Emit one item per match, with the fields relative to it
    #[arg(long, value_name = "SELECTOR")]
    each: Option<String>,
    /// Follow only the links at or below these matches
    #[arg(long, value_name = "SELECTOR")]
    follow: Vec<String>,
    /// Follow only URLs that match
    #[arg(long, value_name = "REGEX")]
    allow: Vec<String>,
    /// Follow no URL that matches
    #[arg(long, value_name = "REGEX")]
    deny: Vec<String>,
}

/// The flags, with `--field` and `--list` in the order in which they were typed.
pub struct FollowFlags {
    written: Written,
    fields: Vec<Value>,
}

impl FromArgMatches for FollowFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let written = Written::from_arg_matches(matches)?;
        let mut fields = Vec::new();
        for (flag, pairs) in [("field", &written.field), ("list", &written.list)] {
            for (place, (name, selector)) in matches.indices_of(flag).into_iter().flatten().zip(pairs) {
                fields.push((place, json!({"name": name, "selector": selector, "list": flag == "list"})));
            }
        }
        fields.sort_by_key(|(place, _)| *place);
        Ok(Self { written, fields: fields.into_iter().map(|(_, field)| field).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for FollowFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        Written::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Written::augment_args_for_update(command)
    }
}

impl FollowFlags {
    pub fn apply(self, crawl: &mut Crawl) -> Result<()> {
        let Written { each, follow, allow, deny, .. } = self.written;
        let arguments = [
            ("fields", json!(self.fields)),
            ("each", json!(each)),
            ("follow", json!(follow)),
            ("allow", json!(allow)),
            ("deny", json!(deny)),
        ];
        let given = arguments.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
        crawl.arguments.extend(given.map(|(name, value)| (name.to_owned(), value)));
        Ok(())
    }
}
