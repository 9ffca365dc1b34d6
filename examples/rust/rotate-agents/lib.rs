//! Sends the User-Agents of a list in turn.
//!
//! ```toml
//! [plugins.rotate-agents]
//! agents = ["examplebot/1.0 (desktop)", "examplebot/1.0 (mobile)"]
//! ```

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct RotateAgents {
    agents: Vec<String>,
    #[serde(skip)]
    turn: usize,
}

impl Plugin for RotateAgents {
    fn open(&mut self) -> Result {
        if self.agents.is_empty() {
            bail!("agents must list at least one User-Agent");
        }
        Ok(())
    }
}

impl DownloaderMiddleware for RotateAgents {
    /// Before `useragent`, which then finds the header set.
    fn part(&self) -> Part {
        Part::at(490).hooks(Hooks::PROCESS_REQUEST)
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        request.set_default_header("user-agent", &self.agents[self.turn])?;
        self.turn = (self.turn + 1) % self.agents.len();
        Ok(Verdict::Proceed)
    }
}

plugin!(RotateAgents: DownloaderMiddleware);
