//! Costly queries stop at their budget.

use std::time::{Duration, Instant};

use super::super::super::tests::corpus::{select, tree_of};
use super::super::super::{Bindings, Budget, Error, Query, Shape, Tree, Value};

fn run(tree: &Tree, query: &str, limit: Option<usize>, budget: &mut Budget) -> Result<Value, Error> {
    tree.select(&Query::parse(query)?, Tree::ROOT, &Bindings::default(), limit, budget)
}

fn with_bytes(bytes: usize) -> Budget {
    Budget::new(Instant::now() + Duration::from_secs(3600), bytes)
}

fn long_list() -> Tree {
    tree_of(&"<p class=a>some text</p>".repeat(20_000), Shape::Browser)
}

#[test]
fn endless_queries_run_out_of_time() {
    let tree = long_list();
    for query in [
        "//*[count(//*[count(//*[count(//*) = 0]) = 0]) = 0]",
        "//p[preceding::*[preceding::*[preceding::b]]]",
        "//p[//p[string(/) = 'x']]",
        "//p[//p[re:test(/, concat('x', position(), 'y'))]]",
        "p:has(~ p:has(~ p:has(~ b)))",
    ] {
        let mut budget = Budget::new(Instant::now() + Duration::from_millis(20), usize::MAX);
        assert_eq!(run(&tree, query, None, &mut budget), Err(Error::OutOfTime), "{query}");
    }
}

#[test]
fn large_values_run_out_of_memory() {
    let tree = long_list();
    for query in ["(concat(/, /, /, /, /, /))", "(re:replace(//p, '', 'g', /))"] {
        assert_eq!(run(&tree, query, None, &mut with_bytes(1 << 20)), Err(Error::OutOfMemory), "{query}");
    }
    assert_eq!(run(&tree, "p", None, &mut with_bytes(1000)), Err(Error::OutOfMemory));
}

#[test]
fn only_the_answer_stays_charged() {
    let mut budget = with_bytes(100_000);
    run(&long_list(), "//p[concat(., ., .) != ''][position() < 3]", None, &mut budget).unwrap();
    assert_eq!(budget.bytes_left(), 100_000 - 8);
}

#[test]
fn a_limit_ends_the_search() {
    let tree = long_list();
    let first = Value::Nodes(select(&tree, "p.a")[..1].to_vec());
    assert_eq!(run(&tree, "p.a", Some(1), &mut Budget::new(Instant::now(), 100)), Ok(first));
}

#[test]
fn long_lists_are_walked_once() {
    let tree = long_list();
    for (query, count) in [
        ("p:nth-child(2n)", 10_000),
        ("p:nth-last-of-type(19999)", 1),
        ("p ~ p", 19_999),
        ("p + p", 19_999),
        ("//p/preceding-sibling::p", 19_999),
        ("//p/following::p", 19_999),
        ("//p/preceding::p", 19_999),
    ] {
        assert_eq!(select(&tree, query).len(), count, "{query}");
    }
}

#[test]
fn a_search_that_could_not_be_stopped_is_refused() {
    let error = run(&long_list(), "(re:test(/, '([a-z ]{1,100}){1,50}x'))", None, &mut Budget::unlimited())
        .unwrap_err();
    assert!(error.to_string().contains("too costly"), "{error}");
}
