//! The process as the rest of the tool sees it: its directory, variables and standard input, and
//! its clean-up on a signal.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::render::{Network, RenderRequest};
use crate::settings::OperatorSettings;
use crate::system::http::Proxies;

pub use crate::waves::Loaded;

pub struct Process {
    pub directory: PathBuf,
    /// The environment variables of Argo CD and of the operator, and no others.
    pub variables: BTreeMap<String, String>,
    pub operator: OperatorSettings,
}

impl Process {
    pub fn read() -> Self {
        // If the directory is gone, absolute paths still work, and others fail as they are read.
        let directory = env::current_dir().unwrap_or_else(|_| PathBuf::from("."));
        let mut variables = BTreeMap::new();
        for (name, value) in env::vars_os() {
            if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string())
                && (name.starts_with("ARGOCD_") || name.starts_with("KUBE_"))
            {
                variables.insert(name, value);
            }
        }
        let temp_dir = directory.join(env::temp_dir());
        Self {
            operator: OperatorSettings::from_variables(&variables, temp_dir),
            directory,
            variables,
        }
    }
}

pub fn network() -> Network {
    let docker = env::var_os("DOCKER_CONFIG").map(PathBuf::from);
    let docker = docker.or_else(|| Some(env::home_dir()?.join(".docker")));
    Network {
        proxies: proxies(),
        docker_config: docker.map(|directory| directory.join("config.json")),
    }
}

fn proxies() -> Proxies {
    Proxies::from_variables(|name| env::var(name).ok())
}

pub fn open_stdin() -> Box<dyn Read> {
    Box::new(io::stdin().lock())
}

/// A terminal and `/dev/null` are character devices; a pipe and a file are not.
#[cfg(unix)]
pub fn stdin_has_input() -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;
    let Ok(descriptor) = io::stdin().as_fd().try_clone_to_owned() else {
        return false;
    };
    let metadata = std::fs::File::from(descriptor).metadata();
    metadata.is_ok_and(|metadata| !metadata.file_type().is_char_device())
}

#[cfg(not(unix))]
pub fn stdin_has_input() -> bool {
    !io::IsTerminal::is_terminal(&io::stdin())
}

/// From now on, SIGTERM and SIGINT clean up before they end the process in their usual way.
#[cfg(unix)]
pub fn clean_up_on_termination() {
    use std::sync::Once;

    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = Signals::new::<_, i32>([]) else {
            return;
        };
        let handle = signals.handle();
        let listener = std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                crate::system::cleanup::clean_up_and(|| drop(emulate_default_handler(signal)));
            }
        });
        // Without a listener, a signal that is caught would be lost.
        if listener.is_ok() {
            handle.add_signal(SIGTERM).ok();
            handle.add_signal(SIGINT).ok();
        }
    });
}

#[cfg(not(unix))]
pub fn clean_up_on_termination() {}

pub fn load(request: &RenderRequest) -> Loaded {
    clean_up_on_termination();
    Loaded::new(request)
}

#[cfg(feature = "cluster")]
pub fn cluster_environment() -> crate::cluster::Environment {
    use std::io::IsTerminal;

    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    let files = match listed {
        Some(list) => env::split_paths(&list).collect(),
        None => Vec::from_iter(env::home_dir().map(|home| home.join(".kube/config"))),
    };
    crate::cluster::Environment {
        files,
        proxies: proxies(),
        is_interactive: io::stdin().is_terminal() && io::stderr().is_terminal(),
    }
}

/// What the variables say about Argo CD's server, where the `argocd` command looks for it.
#[cfg(feature = "cluster")]
pub fn argocd_environment() -> crate::cluster::ServerOptions {
    let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
    let in_home = |path| Some(env::home_dir()?.join(path));
    let directory = variable("ARGOCD_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| in_home(".argocd").filter(|legacy| legacy.exists()))
        .or_else(|| Some(PathBuf::from(variable("XDG_CONFIG_HOME")?).join("argocd")))
        .or_else(|| in_home(".config/argocd"));
    crate::cluster::ServerOptions {
        address: None,
        default_address: variable("ARGOCD_SERVER"),
        token: variable("ARGOCD_AUTH_TOKEN"),
        config_file: directory.map(|directory| directory.join("config")),
        certificate_file: None,
        skips_verification: false,
        proxies: proxies(),
    }
}
