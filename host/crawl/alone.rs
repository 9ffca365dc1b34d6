//! One page with no crawl around it, for trying things out.

use super::Crawler;
use crate::middleware::{Output, Visit};
use crate::model::{Failure, Request, Response};

impl Crawler {
    /// Fetches a request as the crawl would, and gives the last request after redirects and its response.
    pub async fn fetch_alone(&self, request: Request) -> Result<(Request, Response), Failure> {
        let mut visit = Visit::new(request);
        let response = self.engine.fetch_to_the_end(&mut visit).await?;
        Ok((visit.request, response))
    }

    /// Runs a request's callback. Gives what that put out, and its error if it had one.
    pub async fn parse_alone(&self, request: Request, mut response: Response) -> (Output, Option<Failure>) {
        let mut visit = Visit::new(request);
        let failure = self.engine.call_back(&mut visit, &mut response).await.err();
        (visit.output, failure)
    }
}
