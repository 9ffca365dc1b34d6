//! CSS and XPath.

use std::sync::Arc;

use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::documents::{self, Syntax};
use super::super::handles::{Object, dead};
use super::super::state::{Answer, State};
use super::cache::BYTES_PER_BYTE;
use super::or_tell_guest;
use crate::document::{
    Bindings, Budget, Document, Error, Form, Kind, NodeId, Query, Scalar, Shape, Tree, Value,
};

type Handle = Resource<documents::Document>;

/// They are looked up one by one, at each node.
const MAX_BINDINGS: usize = 256;
const MAX_BINDING_NAME: usize = 1024;

impl From<documents::Shape> for Shape {
    fn from(shape: documents::Shape) -> Self {
        match shape {
            documents::Shape::Browser => Self::Browser,
            documents::Shape::Lxml => Self::Lxml,
            documents::Shape::Xml => Self::Xml,
        }
    }
}

impl From<documents::Form> for Form {
    fn from(form: documents::Form) -> Self {
        match form {
            documents::Form::Markup => Self::Markup,
            documents::Form::Text => Self::Text,
            documents::Form::Collapsed => Self::Collapsed,
        }
    }
}

impl State {
    /// Builds a tree at the call's expense, and gives a handle to it.
    pub(super) fn add_document(
        &mut self,
        document: Arc<Document>,
        shape: Shape,
        source_size: usize,
    ) -> Answer<Handle> {
        let memory = or_tell_guest!(self.budgeted(|budget| document.tree(shape, budget).map(Tree::memory))?);
        self.add(Object::Document(document, shape), source_size + memory).map(Ok)
    }

    fn tree(&self, handle: &Handle) -> Result<&Tree> {
        match self.object(handle)? {
            Object::Document(document, shape) => Ok(document.tree(*shape, &mut Budget::unlimited())?),
            Object::Tree(tree) => Ok(tree),
            _ => Err(dead()),
        }
    }

    fn query(&mut self, syntax: Syntax, text: &str) -> Result<Arc<Query>, Error> {
        type Compile = fn(&str) -> Result<Query, Error>;
        let (cache, compile): (_, Compile) = match syntax {
            Syntax::Css => (&mut self.caches.css, Query::css),
            Syntax::Xpath => (&mut self.caches.xpath, Query::xpath),
            Syntax::Either => (&mut self.caches.either, Query::parse),
        };
        cache.get(text, |text| Ok((compile(text)?, text.len() * BYTES_PER_BYTE)))
    }
}

fn strings(tree: &Tree, nodes: &[NodeId], form: Form, budget: &mut Budget) -> Result<Vec<String>, Error> {
    budget.charge(nodes.len() * size_of::<String>())?;
    nodes.iter().map(|node| tree.string(*node, form, budget)).collect()
}

impl documents::Host for State {
    fn check_query(&mut self, syntax: Syntax, text: String) -> Answer<()> {
        self.check_time()?;
        Ok(self.query(syntax, &text).map(drop).map_err(|error| error.to_string()))
    }
}

impl documents::HostDocument for State {
    fn parse(&mut self, markup: String, shape: documents::Shape) -> Answer<Handle> {
        let (size, kind) =
            (markup.len(), if shape == documents::Shape::Xml { Kind::Xml } else { Kind::Html });
        self.add_document(
            Document::from_text(markup, kind).into(),
            shape.into(),
            size + size_of::<Document>(),
        )
    }

    fn select(
        &mut self,
        handle: Handle,
        contexts: Vec<NodeId>,
        syntax: Syntax,
        text: String,
    ) -> Answer<Vec<NodeId>> {
        let query = or_tell_guest!(self.query(syntax, &text));
        let tree = self.tree(&handle)?;
        self.budgeted(|budget| {
            let mut all = Vec::new();
            for context in &contexts {
                let Value::Nodes(nodes) =
                    tree.select(&query, *context, &Bindings::default(), None, budget)?
                else {
                    let query = crate::model::shortened(&text).into_owned();
                    return Err(Error::Selector {
                        query,
                        cause: "it gives a value, and nodes are needed here".into(),
                    });
                };
                budget.charge(size_of_val(&nodes[..]))?;
                all.extend(nodes);
            }
            Ok(all)
        })
    }

    fn extract(
        &mut self,
        handle: Handle,
        contexts: Vec<NodeId>,
        syntax: Syntax,
        text: String,
        form: documents::Form,
        limit: Option<u32>,
    ) -> Answer<Vec<String>> {
        let query = or_tell_guest!(self.query(syntax, &text));
        let tree = self.tree(&handle)?;
        self.budgeted(|budget| {
            let mut all = Vec::new();
            for context in &contexts {
                let wanted = limit.map(|limit| (limit as usize).saturating_sub(all.len()));
                if wanted == Some(0) {
                    break;
                }
                match tree.select(&query, *context, &Bindings::default(), wanted, budget)? {
                    Value::Nodes(nodes) => all.extend(strings(tree, &nodes, form.into(), budget)?),
                    Value::Scalar(scalar) => {
                        let text = scalar.to_string();
                        budget.charge(size_of::<String>() + text.len())?;
                        all.push(text);
                    }
                }
            }
            Ok(all)
        })
    }

    fn evaluate(
        &mut self,
        handle: Handle,
        context: NodeId,
        xpath: String,
        variables: Vec<(String, documents::Value)>,
        namespaces: Vec<(String, String)>,
    ) -> Answer<documents::Value> {
        let query = or_tell_guest!(self.query(Syntax::Xpath, &xpath));
        let longest = (variables.iter().map(|(name, _)| name.len()))
            .chain(namespaces.iter().map(|(prefix, uri)| prefix.len().max(uri.len())))
            .max();
        if variables.len().max(namespaces.len()) > MAX_BINDINGS || longest > Some(MAX_BINDING_NAME) {
            return Ok(Err(format!(
                "an XPath may have {MAX_BINDINGS} variables and as many namespaces, with names of {MAX_BINDING_NAME} bytes"
            )));
        }
        let variables = variables.into_iter().map(|(name, value)| match value {
            documents::Value::Text(text) => Ok((name, Scalar::Text(text))),
            documents::Value::Number(number) => Ok((name, Scalar::Number(number))),
            documents::Value::Boolean(boolean) => Ok((name, Scalar::Boolean(boolean))),
            documents::Value::Nodes(_) => Err("an XPath variable cannot hold nodes"),
        });
        let bindings =
            Bindings { variables: or_tell_guest!(variables.collect::<Result<_, _>>()), namespaces };
        let tree = self.tree(&handle)?;
        Ok(self.budgeted(|budget| tree.select(&query, context, &bindings, None, budget))?.map(|value| {
            match value {
                Value::Nodes(nodes) => documents::Value::Nodes(nodes),
                Value::Scalar(Scalar::Text(text)) => documents::Value::Text(text),
                Value::Scalar(Scalar::Number(number)) => documents::Value::Number(number),
                Value::Scalar(Scalar::Boolean(boolean)) => documents::Value::Boolean(boolean),
            }
        }))
    }

    fn strings(&mut self, handle: Handle, nodes: Vec<NodeId>, form: documents::Form) -> Answer<Vec<String>> {
        let tree = self.tree(&handle)?;
        self.budgeted(|budget| strings(tree, &nodes, form.into(), budget))
    }

    fn name(&mut self, handle: Handle, node: NodeId) -> Answer<Option<String>> {
        Ok(Ok(or_tell_guest!(self.tree(&handle)?.name(node)).map(String::from)))
    }

    fn attribute(&mut self, handle: Handle, node: NodeId, name: String) -> Answer<Option<String>> {
        Ok(Ok(or_tell_guest!(self.tree(&handle)?.attribute(node, &name)).map(String::from)))
    }

    fn attributes(&mut self, handle: Handle, node: NodeId) -> Answer<Vec<(String, String)>> {
        let attributes = or_tell_guest!(self.tree(&handle)?.attributes(node));
        Ok(Ok(attributes.into_iter().map(|(name, value)| (name.into(), value.into())).collect()))
    }

    fn without_namespaces(&mut self, handle: Handle) -> Answer<Handle> {
        let tree = self.tree(&handle)?.without_namespaces();
        // It keeps the markup alive after the original is dropped.
        let weight = tree.memory() + self.handles.weight(&handle);
        self.add(Object::Tree(tree.into()), weight).map(Ok)
    }

    fn without(&mut self, handle: Handle, nodes: Vec<NodeId>) -> Answer<(Handle, Vec<NodeId>)> {
        let (tree, origins) = or_tell_guest!(self.tree(&handle)?.without(&nodes));
        let weight = tree.memory() + self.handles.weight(&handle);
        Ok(Ok((self.add(Object::Tree(tree.into()), weight)?, origins)))
    }

    fn drop(&mut self, handle: Handle) -> Result<()> {
        self.release(handle);
        Ok(())
    }
}
