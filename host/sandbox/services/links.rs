//! Finding and following a page's links.

use std::sync::Arc;

use wasmtime::component::Resource;

use super::super::bindings::{http, links};
use super::super::state::{Answer, State};
use super::filters::Vetted;
use super::or_tell_guest;
use crate::frontier::counter;
use crate::links::{Found, find, follow};
use crate::model::{Change, Name};

impl State {
    fn filter(&mut self, json: &str) -> Answer<Arc<Vetted>> {
        self.check_time()?;
        Ok(self.caches.filters.get(json, Vetted::parse))
    }
}

impl links::Host for State {
    fn find_links(&mut self, response: Resource<http::Response>, filter: String) -> Answer<Vec<links::Link>> {
        let vetted = or_tell_guest!(self.filter(&filter)?);
        let filter = &vetted.filter;
        self.call.used_shape = filter.shape().or(self.call.used_shape);
        let (page, url, scope) =
            (self.page(&response)?, self.visit.request.url(), &*self.plugin.context.scope);
        let found =
            or_tell_guest!(self.budgeted(|budget| find(&page, url, filter, scope, vetted.watch(budget)))?);
        Ok(Ok(found
            .into_iter()
            .map(|Found { url, text, nofollow }| links::Link { url: url.into(), text, nofollow })
            .collect()))
    }

    fn follow_links(
        &mut self,
        response: Resource<http::Response>,
        filter: String,
        template: Resource<http::Request>,
    ) -> Answer<u32> {
        let template = self.take_request(template)?;
        let vetted = or_tell_guest!(self.filter(&filter)?);
        let filter = &vetted.filter;
        self.call.used_shape = filter.shape().or(self.call.used_shape);
        let document = self.page(&response)?;
        let page = (&**document, self.visit.request.url());
        let template = (&template, self.plugin.name.as_str());
        let followed = or_tell_guest!(self.budgeted(|budget| follow(
            &self.plugin.context,
            page,
            filter,
            template,
            vetted.watch(budget)
        ))?);
        drop(document);
        if followed.duplicates > 0 {
            self.record(Name::const_new(counter::FILTERED), Change::Add(followed.duplicates as i64))?;
        }
        let count = followed.requests.len() as u32;
        followed.requests.into_iter().try_for_each(|request| self.add_output_request(request))?;
        Ok(Ok(count))
    }

    fn check_filter(&mut self, filter: String) -> Answer<()> {
        Ok(self.filter(&filter)?.map(drop))
    }
}
