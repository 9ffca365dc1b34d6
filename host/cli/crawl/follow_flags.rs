//! The flags of the stock spider. They become its arguments.

use clap::{ArgMatches, Args, FromArgMatches};
use serde_json::{Value, json};

use super::super::setup_flags::pair;
use crate::config::table::limits;
use crate::model::RequestDetails;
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
    /// Follow no links: fetch only the targets and the start list
    #[arg(long, conflicts_with = "follow")]
    no_follow: bool,
    /// Crawl the pages that the site's sitemaps list, and follow links only with --follow
    #[arg(long)]
    sitemap: bool,
    /// Leave out the sitemap entries whose lastmod is before this date
    #[arg(long, alias = "lastmod", value_name = "DATE", requires = "sitemap")]
    since: Option<String>,
    /// Also fetch outside links, images, scripts and styles, and report each broken URL with its referers
    #[arg(long)]
    check_links: bool,
    /// Emit items only for the broken URLs
    #[arg(long, requires = "check_links", conflicts_with_all = ["field", "list", "each", "markdown"])]
    only_broken: bool,
    /// Add a field with the page as Markdown
    #[arg(long)]
    markdown: bool,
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
        let flags = self.written;
        if let Some(list) = &mut crawl.start_list {
            flags.adjust(&mut list.for_follow);
        }
        crawl.reaches_any_public_host = flags.check_links;
        // The store holds every page's links, which on a large site is more than a stranger's plugin is given.
        let has_limit = crawl.settings.is_operators(&limits::STORE)
            || crawl.settings.limit("follow", &limits::STORE) != crawl.settings.get(&limits::STORE);
        if flags.check_links && !has_limit {
            crawl.settings.set("plugins.follow.limits.store", "3GiB")?;
        }
        let arguments = [
            ("fields", json!(self.fields)),
            ("each", json!(flags.each)),
            ("follow", json!(flags.follow)),
            ("allow", json!(flags.allow)),
            ("deny", json!(flags.deny)),
            ("no-follow", json!(flags.no_follow)),
            ("sitemap", json!(flags.sitemap)),
            ("since", json!(flags.since)),
            ("check-links", json!(flags.check_links)),
            ("only-broken", json!(flags.only_broken)),
            ("markdown", json!(flags.markdown)),
        ];
        let given = arguments
            .into_iter()
            .filter(|(_, value)| ![json!(null), json!([]), json!(false)].contains(value));
        for (name, value) in given {
            crawl.arguments.insert(name.into(), value);
            crawl.needs_follow = true;
        }
        Ok(())
    }
}

impl Written {
    /// Makes the requests of a start list like those that `follow` makes of its URL targets with these flags.
    fn adjust(&self, request: &mut RequestDetails) {
        if self.sitemap {
            (request.callback, request.html_only) = ("sitemap-target".into(), false);
        }
        // In both cases the same URL may come up in another role, which must not stand in for this one.
        request.dedupe.dont_filter = self.sitemap || (self.check_links && self.no_follow);
    }
}
