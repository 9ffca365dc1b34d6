//! The answer to `open`.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::setup::{self, Role};
use super::super::handles::Object;
use super::super::log::clipped;
use super::super::state::{Answer, Phase, State};
use super::{headers, or_tell_guest};
use crate::config::SpiderSetting;
use crate::middleware::{Hooks, Trigger};
use crate::model::{Credential, Name, printable, shortened};

type Handle = Resource<setup::Activation>;

const MAX_PARTS: usize = 256;
const MAX_DEFAULT_HEADERS: usize = 64;
const MAX_DEFAULT_HEADER_BYTES: usize = 256 << 10;
const MAX_DOMAINS: usize = 1_000_000;
const MAX_SETTING: usize = 64 << 10;
const MAX_PROBLEMS: usize = 200;

/// A part as its plugin declared it.
pub struct DeclaredPart {
    pub name: Name,
    pub role: Role,
    pub order: i32,
    pub trigger: Trigger,
}

/// What a plugin has declared.
#[derive(Default)]
pub struct Activation {
    pub parts: Vec<DeclaredPart>,
    pub is_stateless: bool,
    pub domains: Vec<String>,
    pub settings: Vec<SpiderSetting>,
    pub accepts_custom_settings: bool,
    pub problems: Vec<String>,
}

fn hooks_of(role: Role, declared: setup::Hooks) -> Hooks {
    let of_role = match role {
        Role::Spider => Hooks::START | Hooks::PARSE | Hooks::ON_ERROR | Hooks::ON_IDLE,
        Role::DownloaderMiddleware => {
            Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE | Hooks::PROCESS_EXCEPTION
        }
        Role::SpiderMiddleware => {
            Hooks::PROCESS_START_REQUESTS
                | Hooks::PROCESS_SPIDER_INPUT
                | Hooks::PROCESS_SPIDER_OUTPUT
                | Hooks::PROCESS_SPIDER_EXCEPTION
        }
        Role::Pipeline => Hooks::PROCESS_ITEM,
    };
    // Both list the hooks in one order.
    of_role & Hooks::from_bits_truncate(declared.as_array()[0] as u16)
}

impl State {
    fn activation(&mut self, handle: &Handle) -> Result<&mut Activation> {
        self.object(handle)?;
        Ok(&mut self.activation)
    }

    fn trigger(&mut self, handle: &Handle, part: u32) -> Result<&mut Trigger> {
        let part = self.activation(handle)?.parts.get_mut(part as usize);
        part.map(|part| &mut part.trigger)
            .ok_or_else(|| wasmtime::format_err!("it named a part that it has not added"))
    }
}

impl setup::Host for State {}

impl setup::HostActivation for State {
    fn new(&mut self) -> Result<Handle> {
        wasmtime::ensure!(self.phase == Phase::Opening, "it made an activation outside open");
        self.activation = Activation::default();
        self.add(Object::InHand, 0)
    }

    fn add_part(
        &mut self,
        handle: Handle,
        name: String,
        role: Role,
        order: i32,
        hooks: setup::Hooks,
    ) -> Result<u32> {
        let parts = &mut self.activation(&handle)?.parts;
        wasmtime::ensure!(parts.len() < MAX_PARTS, "a plugin may have at most {MAX_PARTS} parts");
        parts.push(DeclaredPart {
            name: printable(&shortened(&name)).into(),
            role,
            order,
            trigger: hooks_of(role, hooks).into(),
        });
        Ok(parts.len() as u32 - 1)
    }

    fn only_statuses(&mut self, handle: Handle, part: u32, mut statuses: Vec<u16>) -> Result<()> {
        statuses.retain(|status| *status < 1000);
        let statuses = statuses.into_iter().collect::<std::collections::BTreeSet<_>>();
        self.trigger(&handle, part).map(|trigger| trigger.statuses = Some(statuses.into_iter().collect()))
    }

    fn only_with_meta(&mut self, handle: Handle, part: u32, keys: Vec<String>) -> Result<()> {
        wasmtime::ensure!(
            keys.len() <= 64 && keys.iter().all(|key| key.len() <= 256),
            "a part may wait for 64 short meta keys"
        );
        self.trigger(&handle, part).map(|trigger| trigger.meta_keys = Some(keys))
    }

    fn default_header(&mut self, handle: Handle, part: u32, name: String, value: Vec<u8>) -> Answer<()> {
        let (name, value) = or_tell_guest!(headers::parse(&name, value));
        if Credential::of_header(&name).is_some() {
            return Ok(Err(format!("{name} holds credentials, so it cannot be a default header")));
        }
        // They cost every request, and no call is there to charge.
        let header = (name, value);
        let all =
            self.activation.parts.iter().flat_map(|part| &part.trigger.default_headers).chain([&header]);
        let bytes: usize = all.clone().map(|(name, value)| name.as_str().len() + value.len()).sum();
        if all.count() > MAX_DEFAULT_HEADERS || bytes > MAX_DEFAULT_HEADER_BYTES {
            return Ok(Err(format!(
                "a plugin may have {MAX_DEFAULT_HEADERS} default headers, of {MAX_DEFAULT_HEADER_BYTES} bytes in all"
            )));
        }
        self.trigger(&handle, part)?.default_headers.push(header);
        Ok(Ok(()))
    }

    fn only_refreshes(&mut self, handle: Handle, part: u32) -> Result<()> {
        self.trigger(&handle, part).map(|trigger| trigger.only_refreshes = true)
    }

    fn only_requests(&mut self, handle: Handle, part: u32) -> Result<()> {
        self.trigger(&handle, part).map(|trigger| trigger.only_requests = true)
    }

    fn only_urls_longer_than(&mut self, handle: Handle, part: u32, length: u64) -> Result<()> {
        self.trigger(&handle, part).map(|trigger| trigger.urls_longer_than = Some(length))
    }

    fn set_stateless(&mut self, handle: Handle) -> Result<()> {
        self.activation(&handle)?.is_stateless = true;
        Ok(())
    }

    fn set_domains(&mut self, handle: Handle, domains: Vec<String>) -> Result<()> {
        wasmtime::ensure!(domains.len() <= MAX_DOMAINS, "a spider may have at most {MAX_DOMAINS} domains");
        self.activation(&handle)?.domains = domains;
        Ok(())
    }

    fn set_setting(&mut self, handle: Handle, name: String, json: String) -> Answer<()> {
        self.object(&handle)?;
        if name.len() + json.len() > MAX_SETTING {
            return Ok(Err(format!("a setting may be at most {MAX_SETTING} bytes of JSON")));
        }
        let setting = or_tell_guest!(SpiderSetting::new(&name, &or_tell_guest!(serde_json::from_str(&json))));
        self.activation.settings.retain(|earlier| !earlier.is_same_setting(&setting));
        self.activation.settings.push(setting);
        Ok(Ok(()))
    }

    fn accept_custom_settings(&mut self, handle: Handle) -> Result<()> {
        self.activation(&handle)?.accepts_custom_settings = true;
        Ok(())
    }

    fn add_problem(&mut self, handle: Handle, problem: String) -> Result<()> {
        if self.activation(&handle)?.problems.len() < MAX_PROBLEMS {
            self.activation.problems.push(clipped(&problem).into());
        }
        Ok(())
    }

    fn drop(&mut self, handle: Handle) -> Result<()> {
        self.release(handle);
        Ok(())
    }
}
