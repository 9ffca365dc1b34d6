//! Running the same queries here and in parsel.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use super::super::{Bindings, Budget, Error, Form, NodeId, Query, Scalar, Shape, Tree, Value};
use super::corpus::tree_of;

const NAMESPACES: [(&str, &str); 3] =
    [("a", "urn:atom"), ("m", "urn:media"), ("h", "http://www.w3.org/1999/xhtml")];

/// The strings that a query gives, or `None` if it is rejected.
type Answer = Option<Vec<String>>;

#[derive(Debug, Clone, Copy)]
pub struct Case<'a> {
    is_css: bool,
    /// A CSS selector whose first matches are the context nodes, or nothing for the root.
    within: &'a str,
    text: &'a str,
}

/// Reads lines of `css QUERY` or `xpath QUERY`. A query may start with `CONTEXT => `.
pub fn cases(lines: &str) -> Vec<Case<'_>> {
    let lines = lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines
        .map(|line| {
            let (language, query) = line.split_once(' ').unwrap();
            let (within, text) = query.split_once(" => ").unwrap_or(("", query));
            Case { is_css: language == "css", within, text }
        })
        .collect()
}

fn our_answer(tree: &Tree, case: Case) -> Result<Vec<String>, Error> {
    let budget = &mut Budget::unlimited();
    let variables =
        [("word", Scalar::Text("the".into())), ("two", Scalar::Number(2.0)), ("yes", Scalar::Boolean(true))];
    let bindings = Bindings {
        variables: variables.map(|(name, value)| (name.into(), value)).into(),
        namespaces: NAMESPACES.map(|(prefix, uri)| (prefix.into(), uri.into())).into(),
    };
    let contexts: Vec<NodeId> = match case.within {
        "" => vec![Tree::ROOT],
        within => match tree.select(&Query::css(within)?, Tree::ROOT, &bindings, Some(20), budget)? {
            Value::Nodes(nodes) => nodes,
            Value::Scalar(_) => unreachable!("CSS selects nodes"),
        },
    };
    let query = if case.is_css { Query::css(case.text) } else { Query::xpath(case.text) }?;
    let mut strings = Vec::new();
    for context in contexts {
        match tree.select(&query, context, &bindings, None, budget)? {
            Value::Nodes(nodes) => {
                for limit in [0, 1, 3] {
                    let first = Value::Nodes(nodes.iter().copied().take(limit).collect());
                    assert_eq!(
                        tree.select(&query, context, &bindings, Some(limit), budget)?,
                        first,
                        "{case:?}"
                    );
                }
                strings
                    .extend(nodes.into_iter().map(|node| tree.string(node, Form::Markup, budget).unwrap()));
            }
            Value::Scalar(Scalar::Text(text)) => strings.push(text),
            Value::Scalar(Scalar::Boolean(truth)) => strings.push(u8::from(truth).to_string()),
            Value::Scalar(Scalar::Number(number)) => strings.push(format!("{number:?}").to_lowercase()),
        }
    }
    Ok(strings)
}

fn their_answers(job: &serde_json::Value) -> Vec<Vec<Answer>> {
    let python = std::env::var_os("CRAWLBOX_TEST_PYTHON")
        .expect("CRAWLBOX_TEST_PYTHON must name a Python that has parsel");
    let mut command = Command::new(python);
    command.args(["-c", include_str!("parsel_answers.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().expect("CRAWLBOX_TEST_PYTHON cannot be run");
    let written = child.stdin.take().unwrap().write_all(job.to_string().as_bytes());
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && written.is_ok(),
        "the Python in CRAWLBOX_TEST_PYTHON failed: is parsel installed?"
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Asserts that every case gives parsel's answer on every page, and counts the cases that found something.
pub fn assert_same_answers(shape: Shape, strip_namespaces: bool, pages: &[String], cases: &[Case]) -> usize {
    let queries =
        cases.iter().map(|case| json!({"css": case.is_css, "within": case.within, "text": case.text}));
    let answers = their_answers(&json!({
        "type": if shape == Shape::Xml { "xml" } else { "html" },
        "strip": strip_namespaces,
        "namespaces": serde_json::Map::from_iter(NAMESPACES.map(|(prefix, uri)| (prefix.into(), uri.into()))),
        "pages": pages,
        "queries": queries.collect::<Vec<_>>(),
    }));
    assert_eq!(answers.len(), pages.len());
    let mut differences = Vec::new();
    let mut found_something = vec![false; cases.len()];
    for (page, answers) in pages.iter().zip(answers) {
        let tree = tree_of(page, shape);
        let tree = if strip_namespaces { tree.without_namespaces() } else { tree };
        for ((&case, theirs), found) in cases.iter().zip(answers).zip(&mut found_something) {
            let ours = our_answer(&tree, case).ok();
            *found |= ours.as_ref().is_some_and(|strings| !strings.is_empty());
            if ours != theirs {
                differences.push((page.len(), describe(page, case, ours, theirs)));
            }
        }
    }
    differences.sort();
    let shown: Vec<&str> = differences.iter().take(6).map(|difference| difference.1.as_str()).collect();
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), shown.join("\n"));
    found_something.into_iter().filter(|&found| found).count()
}

fn describe(page: &str, case: Case, ours: Answer, theirs: Answer) -> String {
    let same = ours
        .iter()
        .flatten()
        .zip(theirs.iter().flatten())
        .take_while(|(ours, theirs)| ours == theirs)
        .count();
    let rest = |answer: Answer| format!("{:?}", answer.map(|strings| strings[same..].to_vec()));
    format!(
        "{} on {:.200}\n    ours: {:.300}\n  parsel: {:.300}",
        case.text,
        format!("{page:?}"),
        rest(ours),
        rest(theirs)
    )
}
