//! The rules that the operator lifts for one plugin.

use std::fmt;
use std::path::PathBuf;

use super::did_you_mean;

/// What a plugin may do beyond the defaults.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Grants {
    /// Read passwords and cookies that it did not set.
    pub credentials: bool,
    /// Name any proxy.
    pub proxy: bool,
    /// Turn robots.txt off.
    pub robots: bool,
    /// Raise pace, limits and budgets.
    pub limits: bool,
    /// Read this folder.
    pub files: Option<PathBuf>,
}

impl Grants {
    /// Adds a grant as it is written after `--grant`.
    pub fn add(&mut self, grant: &str) -> Result<(), String> {
        match grant.trim() {
            "credentials" => self.credentials = true,
            "proxy" => self.proxy = true,
            "robots" => self.robots = true,
            "limits" => self.limits = true,
            "files" | "files=" => return Err("the files grant needs a folder, as in files=DIR".into()),
            other => {
                let folder = other.strip_prefix("files=").ok_or_else(|| {
                    let hint = did_you_mean(other, ["credentials", "proxy", "robots", "limits", "files"]);
                    format!("unknown grant {other:?} (there are credentials, proxy, robots, limits and files=DIR){hint}")
                })?;
                self.files = Some(folder.into());
            }
        }
        Ok(())
    }

    /// Whether the grant with this name was given.
    pub fn has(&self, name: &str) -> bool {
        self.written().iter().any(|grant| grant.split('=').next() == Some(name))
    }

    /// Each grant as it is written after `--grant`.
    pub fn written(&self) -> Vec<String> {
        let switches = [
            ("credentials", self.credentials),
            ("proxy", self.proxy),
            ("robots", self.robots),
            ("limits", self.limits),
        ];
        let switches = switches.into_iter().filter(|(_, given)| *given).map(|(name, _)| name.to_owned());
        switches.chain(self.files.iter().map(|folder| format!("files={}", folder.display()))).collect()
    }
}

impl fmt::Display for Grants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written().join(", "))
    }
}
