//! The files that travel inside the plugin.

use wasmtime::Result;

use super::super::bindings::assets;
use super::super::state::State;

impl assets::Host for State {
    fn names(&mut self) -> Result<Vec<String>> {
        Ok(self.assets.names().map(String::from).collect())
    }

    fn read(&mut self, name: String) -> Result<Option<Vec<u8>>> {
        self.check_time()?;
        Ok(self.assets.get(&name).map(Vec::from))
    }
}
