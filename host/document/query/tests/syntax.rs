//! Bad queries get clear errors, and none panics.

use fastrand::Rng;

use super::super::super::tests::corpus::{effort, jumble, select, tree_of};
use super::super::super::{Bindings, Budget, Error, Query, Shape, Tree};

fn run(tree: &Tree, query: Result<Query, Error>) -> Result<(), Error> {
    tree.select(&query?, Tree::ROOT, &Bindings::default(), None, &mut Budget::unlimited()).map(drop)
}

#[test]
fn errors_name_the_query_and_the_cause() {
    let tree = tree_of("<a>", Shape::Browser);
    for (query, cause) in [
        ("a[href", "expected `]` at the end"),
        ("a[href=]", "expected a word or a quoted string at column 8"),
        ("a >", "expected a selector at column 4"),
        ("", "expected a selector at column 1"),
        ("a:text", "unknown pseudo-class `:text`; write `::text`"),
        ("a::text b", "`::text` and `::attr()` must end the selector"),
        ("//a[@b", "expected `]` at the end"),
        ("//a b", "expected an operator at `b`"),
        ("//a[ends-with(., 'x')]", "XPath 1.0 has no function `ends-with()`"),
        ("//a[contains(.)]", "`contains()` takes 2 argument(s), not 1"),
        ("//a[$n]", "no value is given for the variable `$n`"),
        ("//x:a", "no namespace is given for the prefix `x`"),
        ("//a[set:test(., 'a')]", "the namespace of `set` has no function `test()`"),
        ("//a[re:test(., '(')]", "invalid regular expression `(`: unclosed group"),
    ] {
        let error = run(&tree, Query::parse(query)).unwrap_err();
        assert_eq!(error.to_string(), format!("invalid selector `{query}`: {cause}"));
    }
}

#[test]
fn selectors_that_parsel_lacks() {
    let tree = tree_of("<p><i></i><b></b><i></i></p>", Shape::Browser);
    for (query, count) in
        [("p > :not(i, b)", 0), ("p > :first-of-type", 2), (":is(p > i, b)", 3), ("p > :not(:not(b))", 1)]
    {
        assert_eq!(select(&tree, query).len(), count, "{query}");
    }
}

#[test]
fn deep_queries_are_refused_and_long_ones_run() {
    let tree = tree_of(&"<a>x<div>".repeat(40), Shape::Lxml);
    for (start, open, core, close) in
        [("", "(", "1", ")"), ("//", "*[", "a", "]"), ("/*[", "not(", "1", ")"), ("", ":has(>", "a", ")")]
    {
        let nested = |depth| {
            let end = if start.ends_with('[') { "]" } else { "" };
            Query::parse(&format!("{start}{}{core}{}{end}", open.repeat(depth), close.repeat(depth)))
        };
        assert_eq!(run(&tree, nested(30)), Ok(()));
        assert!(nested(5000).unwrap_err().to_string().ends_with("it nests more than 32 levels deep"));
    }
    for (piece, end) in [("1+", "1"), ("-", "1"), ("a|", "a"), ("a/", "a"), ("0 or ", "1")] {
        assert_eq!(run(&tree, Query::xpath(&(piece.repeat(10_000) + end))), Ok(()));
    }
    assert_eq!(run(&tree, Query::css(&format!("a:not({}a)", "a ".repeat(10_000)))), Ok(()));
    assert!(Query::css(&"a".repeat(100_000)).unwrap_err().to_string().len() < 500);
}

#[test]
fn no_query_panics() {
    let written: Vec<&str> =
        include_str!("queries.txt").lines().filter_map(|line| Some(line.split_once(' ')?.1)).collect();
    #[rustfmt::skip]
    let pieces = [
        "", "", "(", ")", "[", "]", "/", "//", ".", "..", "@", "*", "|", ",", ":", "::", " ", "'", "\"", "\\", "$", "-",
        "é", "\0", "\u{10ffff}", "1e999", "2147483648n-2147483648", "/*", "{", "url(", "#", "node()", "namespace::*", "\n",
    ];
    let trees = [Shape::Browser, Shape::Xml]
        .map(|shape| tree_of("<p xmlns:a='b' class='é'>1<a href='/'>é</a><li/></p>", shape));
    let mut random = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..10_000 * effort() {
        let mut cut = || {
            let query = written[random.usize(..written.len())];
            query.split_at(query.floor_char_boundary(random.usize(..query.len() + 4)))
        };
        let ((head, own_tail), (_, other_tail)) = (cut(), cut());
        let tail = if random.bool() { own_tail } else { other_tail };
        let text = format!("{head}{}{tail}", jumble(&mut random, &pieces, 2));
        let tree = &trees[random.usize(..trees.len())];
        for outcome in [run(tree, Query::css(&text)), run(tree, Query::xpath(&text))] {
            assert!(matches!(outcome, Ok(()) | Err(Error::Selector { .. })), "{text}");
            accepted += usize::from(outcome.is_ok());
        }
    }
    assert!(accepted > 1000, "only {accepted} queries ran");
}
