//! Reading nodes through the public interface.

use std::time::{Duration, Instant};

use super::super::*;
use super::corpus::{html, select, tree_of};

fn strings(tree: &Tree, query: &str, form: Form) -> Vec<String> {
    select(tree, query)
        .into_iter()
        .map(|node| tree.string(node, form, &mut Budget::unlimited()).unwrap())
        .collect()
}

#[test]
fn each_form_of_each_node() {
    let tree = tree_of(
        "<p title=' a  \"b\" '> x &lt;\n<b>y</b>&nbsp;<br><!--c--><script>1<2</script> </p>",
        Shape::Browser,
    );
    let markup =
        "<p title=\" a  &quot;b&quot; \"> x &lt;\n<b>y</b>&nbsp;<br><!--c--><script>1<2</script> </p>";
    for (query, expected) in [
        ("p", [markup, " x <\ny\u{a0}1<2 ", "x < y\u{a0}1<2"]),
        ("p::text", [" x <\n", " x <\n", "x <"]),
        ("p::attr(title)", [" a  \"b\" "; 3]),
        ("//comment()", ["<!--c-->", "c", "c"]),
    ] {
        assert_eq!(
            [Form::Markup, Form::Text, Form::Collapsed].map(|form| strings(&tree, query, form).remove(0)),
            expected
        );
    }
}

#[test]
fn names_and_attributes() {
    let tree = tree_of("<My-Tag ID=a data-x='1' id=b>text", Shape::Browser);
    let element = select(&tree, "my-tag")[0];
    assert_eq!(tree.name(element), Ok(Some("my-tag")));
    assert_eq!(tree.attributes(element), Ok(vec![("id", "a"), ("data-x", "1")]));
    assert_eq!(tree.attribute(element, "data-x"), Ok(Some("1")));
    assert_eq!(tree.attribute(element, "class"), Ok(None));
    let text = select(&tree, "::text")[0];
    assert_eq!((tree.name(text), tree.attributes(text)), (Ok(None), Ok(vec![])));
    assert_eq!(tree.name(Tree::ROOT), Ok(Some("html")));
}

#[test]
fn only_the_browser_implies_a_tbody() {
    let document = html("<table><tr><td>x");
    let rows = |shape| select(document.tree(shape, &mut Budget::unlimited()).unwrap(), "//table/tr").len();
    assert_eq!([Shape::Browser, Shape::Lxml].map(rows), [0, 1]);
}

#[test]
fn every_number_is_a_node_or_an_error() {
    let queries = [
        "//node()",
        "./ancestor::node()",
        "(following::node() | preceding::node())",
        "./namespace::*",
        "*:nth-child(2)",
    ];
    for shape in [Shape::Browser, Shape::Lxml, Shape::Xml] {
        let tree = tree_of("<a xmlns:p='u' p:b='c'>d&e;<?f g?><!--h--><i/></a>", shape);
        let budget = &mut Budget::unlimited();
        for tree in [tree.without_namespaces(), tree] {
            for node in (0..20).chain([NodeId::MAX]) {
                let error = (node as usize >= tree.nodes().len()).then_some(Error::NoSuchNode(node));
                assert_eq!(tree.string(node, Form::Markup, budget).err(), error);
                assert_eq!(tree.name(node).err(), error);
                assert_eq!(tree.attributes(node).err(), error);
                for query in queries.map(|query| Query::parse(query).unwrap()) {
                    assert_eq!(tree.select(&query, node, &Bindings::default(), None, budget).err(), error);
                }
            }
        }
    }
}

#[test]
fn a_failed_tree_can_be_built_with_a_larger_budget() {
    let later = Instant::now() + Duration::from_secs(3600);
    for shape in [Shape::Browser, Shape::Lxml, Shape::Xml] {
        let document = html(&format!("<div>{}", "<a href='x'>y</a>".repeat(5000)));
        assert_eq!(document.tree(shape, &mut Budget::new(later, 10_000)).err(), Some(Error::OutOfMemory));
        assert_eq!(
            document.tree(shape, &mut Budget::new(Instant::now(), usize::MAX)).err(),
            Some(Error::OutOfTime)
        );
        assert_eq!(document.scan().links().count(), 5000);
        let mut budget = Budget::new(later, 1 << 20);
        let memory = document.tree(shape, &mut budget).unwrap().memory();
        assert_eq!(budget.bytes_left(), (1 << 20) - memory);
        assert!(document.tree(shape, &mut Budget::new(later, 0)).is_ok(), "a kept tree costs nothing");
    }
}

#[test]
fn strings_are_charged() {
    let tree = tree_of(&"<p>text".repeat(1000), Shape::Browser);
    for form in [Form::Markup, Form::Text, Form::Collapsed] {
        let mut budget = Budget::new(Instant::now() + Duration::from_secs(3600), 1000);
        assert_eq!(tree.string(Tree::ROOT, form, &mut budget), Err(Error::OutOfMemory));
    }
}

#[test]
fn one_pass_makes_the_tree_and_the_scan() {
    for shape in [Shape::Browser, Shape::Lxml] {
        let document = html("<title>t</title><a href=x>");
        document.tree(shape, &mut Budget::unlimited()).unwrap();
        assert_eq!(document.scan.get().map(|scan| scan.links().count()), Some(1));
    }
}

/// The engine shares these between threads.
const _: fn() = || {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Document, Tree, Scan, Query, Budget, Error, Bindings, Value)>();
};
