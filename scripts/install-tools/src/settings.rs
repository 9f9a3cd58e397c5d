//! The settings of conda that say where conda-forge is and whom to trust: `channel_alias` and
//! `ssl_verify`. Each comes from its `CONDA_` variable, or else from `$CONDARC` or `~/.condarc`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use rattler_conda_types::{Channel, ChannelConfig};
use serde_yaml::Value;

const CHANNEL: &str = "conda-forge";

pub struct Settings {
    channel_alias: Option<String>,
    ssl_verify: Option<String>,
}

impl Settings {
    pub fn read() -> Result<Self> {
        let file = read_condarc()?;
        let setting = |key: &str| {
            let variable = env::var(format!("CONDA_{}", key.to_uppercase())).ok();
            let in_file = file[key].as_str().map(str::to_owned);
            variable.filter(|value| !value.is_empty()).or(in_file)
        };
        Ok(Self {
            channel_alias: setting("channel_alias"),
            ssl_verify: setting("ssl_verify"),
        })
    }

    pub fn channel(&self) -> Result<Channel> {
        let name = match &self.channel_alias {
            Some(mirror) => format!("{}/{CHANNEL}", mirror.trim_end_matches('/')),
            None => CHANNEL.to_owned(),
        };
        let config = ChannelConfig::default_with_root_dir(env::current_dir()?);
        Channel::from_str(name, &config).context("`channel_alias` is no URL")
    }

    /// A file of further certificates to trust. No value turns the check off.
    pub fn certificates(&self) -> Option<&Path> {
        let value = self.ssl_verify.as_deref()?;
        let words = ["true", "false", "yes", "no", "1", "0", "truststore"];
        if words.contains(&value.to_lowercase().as_str()) {
            return None;
        }
        Some(Path::new(value))
    }
}

fn read_condarc() -> Result<Value> {
    let named = env::var_os("CONDARC").map(PathBuf::from);
    let path = named.or_else(|| Some(env::home_dir()?.join(".condarc")));
    let Some(path) = path.filter(|path| path.is_file()) else {
        return Ok(Value::Null);
    };
    let read = || anyhow::Ok(serde_yaml::from_str(&fs::read_to_string(&path)?)?);
    read().with_context(|| format!("can't read {}", path.display()))
}
