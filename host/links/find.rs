//! Walks the links of a page: from its scan, or from its tree when a filter needs that.

use std::sync::LazyLock;

use url::Url;

use super::{Filter, Resolver};
use crate::document::{
    Bindings, Budget, Document, Error, Form, Kind, Link, LinkKind, NodeId, Query, Shape, Tree, Value,
};
use crate::engine::Scope;

/// A link that passed a filter.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// Where it leads.
    pub url: Url,
    /// Its text, if the filter asked for that.
    pub text: String,
    /// Whether it is marked `rel=nofollow`.
    pub nofollow: bool,
}

/// The links that pass a filter, in document order.
pub fn find(
    document: &Document,
    url: &Url,
    filter: &Filter,
    scope: &dyn Scope,
    budget: &mut Budget,
) -> Result<Vec<Found>, Error> {
    let mut found = Vec::new();
    walk(document, url, filter, budget, |resolver, link, text, budget| {
        if let Ok(url) = filter.resolve(resolver, link.href) {
            budget.charge(url.as_str().len() + size_of::<Found>())?;
            if (filter.any_host || scope.covers(&url)) && filter.admits(&url) {
                found.push(Found { url, text, nofollow: link.nofollow });
            }
        }
        Ok(())
    })?;
    Ok(found)
}

/// Calls `each` with every link of the filter's kinds and places, and with its text if that is wanted.
pub(super) fn walk(
    document: &Document,
    url: &Url,
    filter: &Filter,
    budget: &mut Budget,
    mut each: impl FnMut(&Resolver, Link, String, &mut Budget) -> Result<(), Error>,
) -> Result<(), Error> {
    let is_wanted =
        |link: &Link| filter.kinds.contains(&link.kind) && !(link.nofollow && filter.skip_nofollow);
    let shape = match (document.kind(), filter.shape()) {
        (Kind::Html, None) => {
            let resolver = Resolver::new(document, url);
            let mut links = document.scan().links().filter(is_wanted);
            return links.try_for_each(|link| each(&resolver, link, String::new(), budget));
        }
        (Kind::Html, Some(shape)) => shape,
        (Kind::Xml, _) if !filter.within.is_empty() => Shape::Xml,
        _ => return Ok(()),
    };
    let tree = document.tree(shape, budget)?;
    let resolver = Resolver::new(document, url);
    let mut places = if filter.within.is_empty() { vec![Tree::ROOT] } else { Vec::new() };
    for query in &filter.within {
        places.extend(nodes(tree, query, Tree::ROOT, budget)?);
    }
    for place in places {
        let plain = |href| Link { href, kind: LinkKind::Anchor, nofollow: false, no_referrer: false };
        if nodes(tree, &IF_ELEMENT, place, budget)?.is_empty() {
            let href = tree.string(place, Form::Text, budget)?;
            each(&resolver, plain(&href), String::new(), budget)?;
            continue;
        }
        for element in nodes(tree, &LINKING_ELEMENTS, place, budget)? {
            // An element that the selector itself names is meant, whatever it links as.
            let link = link_of(tree, element)?.map(|link| {
                if element == place && !filter.is_scrapy {
                    Link { kind: filter.kinds[0], ..link }
                } else {
                    link
                }
            });
            if let Some(link) = link.filter(is_wanted) {
                let text =
                    if filter.wants_text { tree.string(element, Form::Text, budget)? } else { String::new() };
                each(&resolver, link, text, budget)?;
            }
        }
    }
    Ok(())
}

static IF_ELEMENT: LazyLock<Query> = LazyLock::new(|| Query::xpath("self::*").expect("a valid selector"));
static LINKING_ELEMENTS: LazyLock<Query> =
    LazyLock::new(|| Query::css("[href], [src]").expect("a valid selector"));

fn nodes(tree: &Tree, query: &Query, context: NodeId, budget: &mut Budget) -> Result<Vec<NodeId>, Error> {
    Ok(match tree.select(query, context, &Bindings::default(), None, budget)? {
        Value::Nodes(nodes) => nodes,
        Value::Scalar(_) => Vec::new(),
    })
}

fn link_of(tree: &Tree, element: NodeId) -> Result<Option<Link<'_>>, Error> {
    let (kind, attribute) = match tree.name(element)?.unwrap_or_default() {
        "a" | "area" => (LinkKind::Anchor, "href"),
        "link" => (LinkKind::Style, "href"),
        "frame" | "iframe" => (LinkKind::Frame, "src"),
        "img" => (LinkKind::Image, "src"),
        "script" => (LinkKind::Script, "src"),
        "audio" | "video" | "source" | "track" | "embed" => (LinkKind::Media, "src"),
        _ => return Ok(None),
    };
    let relations = tree.attribute(element, "rel")?.unwrap_or_default();
    let has = |relation| relations.split_ascii_whitespace().any(|held| held.eq_ignore_ascii_case(relation));
    Ok(tree.attribute(element, attribute)?.map(|href| Link {
        href,
        kind,
        nofollow: has("nofollow"),
        no_referrer: has("noreferrer"),
    }))
}
