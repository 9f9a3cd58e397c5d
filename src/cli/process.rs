//! What the process was started with, as values that the rest of the tool is given.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::settings::OperatorSettings;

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
