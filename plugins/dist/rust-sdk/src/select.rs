//! CSS and XPath on a tree in the host.

use crate::Result;
pub use crate::bindings::crawlbox::plugin::documents::Shape;
use crate::bindings::crawlbox::plugin::documents::{self, Form, Syntax};

const ROOT: u32 = 0;

/// Fails if a selector, CSS or XPath, is wrong.
#[track_caller]
pub fn check_selector(query: &str) -> Result {
    Ok(documents::check_query(Syntax::Either, query)?)
}

/// A tree of markup that is not a response.
pub struct Document(pub(crate) documents::Document);

impl Document {
    /// Parses HTML or XML.
    #[track_caller]
    pub fn parse(markup: &str, shape: Shape) -> Result<Self> {
        Ok(Self(documents::Document::parse(markup, shape)?))
    }

    /// Where queries start.
    pub fn root(&self) -> Node<'_> {
        Node { document: self, id: ROOT }
    }
}

/// A query that runs when it is asked for its result. An element's value is its text, with white space collapsed.
pub struct Query<'a> {
    document: Result<&'a Document, &'a str>,
    context: u32,
    syntax: Syntax,
    text: &'a str,
    form: Form,
}

macro_rules! syntaxes {
    ($($name:ident $node_method:ident $syntax:ident $doc:literal)*) => {$(
        impl<'a> Query<'a> {
            pub(crate) fn $name(document: Result<&'a Document, &'a str>, text: &'a str) -> Self {
                Self { document, context: ROOT, syntax: Syntax::$syntax, text, form: Form::Collapsed }
            }
        }

        impl<'a> Node<'a> {
            #[doc = $doc]
            pub fn $node_method(&self, query: &'a str) -> Query<'a> {
                Query { context: self.id, ..Query::$name(Ok(self.document), query) }
            }
        }
    )*};
}

syntaxes! {
    css css Css "A CSS query from this node."
    xpath xpath Xpath "An XPath query from this node."
    either select Either "XPath if the query starts with `/`, `./` or `(`, else CSS."
}

impl<'a> Query<'a> {
    /// Gives the outer HTML of elements in place of their text.
    pub fn markup(self) -> Self {
        Self { form: Form::Markup, ..self }
    }

    /// Leaves white space as it is.
    pub fn verbatim(self) -> Self {
        Self { form: Form::Text, ..self }
    }

    /// The value of the first match.
    #[track_caller]
    pub fn get(&self) -> Result<Option<String>> {
        Ok(self.document?.0.extract(&[self.context], self.syntax, self.text, self.form, Some(1))?.pop())
    }

    /// The values of all matches.
    #[track_caller]
    pub fn all(&self) -> Result<Vec<String>> {
        Ok(self.document?.0.extract(&[self.context], self.syntax, self.text, self.form, None)?)
    }

    /// The matches, for further queries.
    #[track_caller]
    pub fn nodes(&self) -> Result<Vec<Node<'a>>> {
        let document = self.document?;
        let ids = document.0.select(&[self.context], self.syntax, self.text)?;
        Ok(ids.into_iter().map(|id| Node { document, id }).collect())
    }
}

/// An element, attribute or text of a tree.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    id: u32,
}

impl Node<'_> {
    /// Its text, with white space collapsed.
    #[track_caller]
    pub fn text(&self) -> Result<String> {
        self.string(Form::Collapsed)
    }

    /// Its outer HTML.
    #[track_caller]
    pub fn markup(&self) -> Result<String> {
        self.string(Form::Markup)
    }

    /// The value of an attribute.
    #[track_caller]
    pub fn attribute(&self, name: &str) -> Result<Option<String>> {
        Ok(self.document.0.attribute(self.id, name)?)
    }

    #[track_caller]
    fn string(&self, form: Form) -> Result<String> {
        Ok(self.document.0.strings(&[self.id], form)?.pop().unwrap_or_default())
    }
}
