//! Responses and failures.

use std::borrow::Cow;
use std::sync::Arc;

use ::http::{HeaderMap, StatusCode};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::documents;
use super::super::bindings::http::{self, Header, Refresh};
use super::super::handles::{Object, dead};
use super::super::state::{Answer, State};
use super::{headers, or_tell_guest, urls};
use crate::document::{self, Document, Kind};
use crate::links::Resolver;
use crate::model::{Failure, Response, Source, web_only};

type Handle = Resource<http::Response>;

fn status(status: u16) -> Result<StatusCode, String> {
    StatusCode::from_u16(status).map_err(|_| format!("{status} is not an HTTP status"))
}

impl State {
    /// The response to read a page from. It keeps what was worked out, which nobody is charged for, so one that
    /// the guest made is read from a copy.
    fn readable(&self, handle: &Handle) -> Result<Cow<'_, Response>> {
        Ok(match self.object(handle)? {
            Object::Response(made) => Cow::Owned(Response::clone(made)),
            _ => Cow::Borrowed(self.response(handle)?),
        })
    }

    pub(super) fn page(&self, handle: &Handle) -> Result<Cow<'_, Arc<Document>>> {
        let url = self.visit.request.url();
        Ok(match self.readable(handle)? {
            Cow::Borrowed(response) => Cow::Borrowed(response.document(url)),
            Cow::Owned(response) => Cow::Owned(response.document(url).clone()),
        })
    }

    fn check_body(&self, body: &[u8]) -> Result<()> {
        if body.len() > self.limits().body { Err(self.limits().too_large_body()) } else { Ok(()) }
    }

    fn resolve(&self, handle: &Handle, href: &str) -> Answer<url::Url> {
        let page = self.page(handle)?;
        Ok(urls::bounded(href).and_then(|href| Resolver::new(&page, self.visit.request.url()).join(href)))
    }

    fn put_response_header(
        &mut self,
        handle: &Handle,
        name: &str,
        value: Vec<u8>,
        replace: bool,
    ) -> Answer<()> {
        let response = self.response_mut(handle, name.len() + value.len())?;
        Ok(headers::parse(name, value)
            .and_then(|header| headers::put(response.headers_mut(), header, replace)))
    }

    fn failure(&self, handle: &Resource<http::Failure>) -> Result<&Failure> {
        self.object(handle)?;
        self.call.failure.as_ref().ok_or_else(dead)
    }
}

impl http::Host for State {}

impl http::HostResponse for State {
    fn create(&mut self, code: u16, written: Vec<Header>, body: Vec<u8>) -> Answer<Handle> {
        self.check_body(&body)?;
        let mut weight = size_of::<Response>() + body.len();
        let mut map = HeaderMap::new();
        for Header { name, value } in written {
            weight += name.len() + value.len() + size_of::<HeaderMap>();
            or_tell_guest!(
                headers::parse(&name, value).and_then(|header| headers::put(&mut map, header, false))
            );
        }
        let response = Response::new(Source::Plugin, or_tell_guest!(status(code)), map, body.into());
        self.add(Object::Response(response.into()), weight).map(Ok)
    }

    fn request(&mut self, handle: Handle) -> Result<Resource<http::Request>> {
        self.response(&handle)?;
        self.add(Object::InHand, 0)
    }

    fn url(&mut self, handle: Handle) -> Result<String> {
        self.response(&handle).map(|_| self.visit.request.url().as_str().into())
    }

    fn status(&mut self, handle: Handle) -> Result<u16> {
        Ok(self.response(&handle)?.status.as_u16())
    }

    fn set_status(&mut self, handle: Handle, code: u16) -> Answer<()> {
        self.response_mut(&handle, 0)?.status = or_tell_guest!(status(code));
        Ok(Ok(()))
    }

    fn marks(&mut self, handle: Handle) -> Result<Vec<String>> {
        let Response { source, body_skipped, .. } = *self.response(&handle)?;
        let marks = [
            ("cached", source == Source::Cache),
            ("made", source == Source::Plugin),
            ("skipped", body_skipped),
        ];
        Ok(marks.into_iter().filter(|(_, applies)| *applies).map(|(mark, _)| mark.into()).collect())
    }

    fn header(&mut self, handle: Handle, name: String) -> Result<Option<Vec<u8>>> {
        Ok(self.response(&handle)?.headers().get(name).map(|value| value.as_bytes().into()))
    }

    fn headers(&mut self, handle: Handle) -> Result<Vec<Header>> {
        Ok(headers::listed(self.response(&handle)?.headers().iter()))
    }

    fn set_header(&mut self, handle: Handle, name: String, value: Vec<u8>) -> Answer<()> {
        self.put_response_header(&handle, &name, value, true)
    }

    fn add_header(&mut self, handle: Handle, name: String, value: Vec<u8>) -> Answer<()> {
        self.put_response_header(&handle, &name, value, false)
    }

    fn remove_header(&mut self, handle: Handle, name: String) -> Result<()> {
        self.response_mut(&handle, 0)?.headers_mut().remove(name);
        Ok(())
    }

    fn body(&mut self, handle: Handle) -> Result<Vec<u8>> {
        Ok(self.response(&handle)?.body().to_vec())
    }

    fn body_size(&mut self, handle: Handle) -> Result<u64> {
        Ok(self.response(&handle)?.body().len() as u64)
    }

    fn set_body(&mut self, handle: Handle, body: Vec<u8>) -> Result<()> {
        self.check_body(&body)?;
        self.response_mut(&handle, body.len()).map(|response| response.set_body(body.into()))
    }

    fn kind(&mut self, handle: Handle) -> Result<String> {
        let kind = match self.page(&handle)?.kind() {
            Kind::Html => "html",
            Kind::Xml => "xml",
            Kind::Text => "text",
            Kind::Binary => "binary",
        };
        Ok(kind.into())
    }

    fn text(&mut self, handle: Handle) -> Result<String> {
        Ok(self.page(&handle)?.text().into())
    }

    fn encoding(&mut self, handle: Handle) -> Result<String> {
        Ok(self.page(&handle)?.encoding().name().into())
    }

    fn document(&mut self, handle: Handle, shape: documents::Shape) -> Answer<Resource<documents::Document>> {
        let page = self.page(&handle)?.into_owned();
        let shape = match (shape, page.kind()) {
            (documents::Shape::Browser, Kind::Xml) => document::Shape::Xml,
            (shape, _) => shape.into(),
        };
        self.call.used_shape = Some(shape);
        // The handle keeps the text alive, whatever becomes of the response.
        let size = page.text().len();
        self.add_document(page, shape, size)
    }

    fn markdown(&mut self, handle: Handle) -> Answer<String> {
        let page = self.page(&handle)?;
        let resolver = Resolver::new(&page, self.visit.request.url());
        self.budgeted(|budget| document::markdown(&page, resolver.base(), budget))
    }

    fn join(&mut self, handle: Handle, href: String) -> Answer<String> {
        Ok(self.resolve(&handle, &href)?.map(String::from))
    }

    fn follow(&mut self, handle: Handle, href: String) -> Answer<Resource<http::Request>> {
        self.new_request(self.resolve(&handle, &href)?.and_then(web_only))
    }

    fn refresh(&mut self, handle: Handle) -> Result<Option<Refresh>> {
        let Some((seconds, href)) = self.readable(&handle)?.refresh(self.visit.request.url()) else {
            return Ok(None);
        };
        Ok(match href {
            Some(href) => {
                self.resolve(&handle, &href)?.ok().map(|url| Refresh { seconds, url: Some(url.into()) })
            }
            None => Some(Refresh { seconds, url: None }),
        })
    }

    fn meta_tag(&mut self, handle: Handle, name: String) -> Result<Option<String>> {
        Ok(self.page(&handle)?.scan().meta(&name).map(String::from))
    }

    fn drop(&mut self, handle: Handle) -> Result<()> {
        self.release(handle);
        Ok(())
    }
}

impl http::HostFailure for State {
    fn kind(&mut self, handle: Resource<http::Failure>) -> Result<String> {
        Ok(self.failure(&handle)?.kind.as_str().into())
    }

    fn message(&mut self, handle: Resource<http::Failure>) -> Result<String> {
        Ok(self.failure(&handle)?.message.clone())
    }

    fn request(&mut self, handle: Resource<http::Failure>) -> Result<Resource<http::Request>> {
        self.failure(&handle)?;
        self.add(Object::InHand, 0)
    }

    fn response(&mut self, handle: Resource<http::Failure>) -> Result<Option<Handle>> {
        self.failure(&handle)?;
        self.call.has_response.then(|| self.add(Object::InHand, 0)).transpose()
    }

    fn drop(&mut self, handle: Resource<http::Failure>) -> Result<()> {
        self.release(handle);
        Ok(())
    }
}
