//! Reads files within the size limit, and remembers which.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::paths;
use crate::finding::{Code, Fallible, Finding};
use crate::yaml::{self, Document};
use crate::{limits, settings};

#[derive(Default)]
pub struct Files {
    /// Every file and directory that fed the render, or would have. A directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
    /// The settings file that `--config` names.
    pub config: Option<PathBuf>,
    /// In the sidecar, the uploaded repository. Other apps' repositories lie beside it, so no path may leave it.
    pub boundary: Option<PathBuf>,
    bytes: usize,
}

/// A path as messages give it.
pub fn name(path: &Path) -> String {
    path.strip_prefix(".")
        .ok()
        .filter(|rest| !rest.as_os_str().is_empty())
        .unwrap_or(path)
        .display()
        .to_string()
}

pub fn unreadable(name: &str, error: &io::Error) -> Box<Finding> {
    let finding = Finding::error(Code::Unreadable, format!("can't read {name}: {error}"));
    finding
        .help("check the path, and your right to read it")
        .into()
}

pub fn outside(name: &str) -> Box<Finding> {
    let finding = Finding::error(
        Code::OutsideRepository,
        format!("{name} lies outside the repository"),
    );
    let help = "keep it in the repository; with --plugin-use-manifest-generate-paths, also in `manifest-generate-paths`";
    finding.help(help).into()
}

impl Files {
    /// Notes that a path feeds the render, if it may. It need not exist.
    pub fn touch(&mut self, path: &Path) -> Fallible<()> {
        if self
            .boundary
            .as_ref()
            .is_some_and(|root| !paths::real(path).starts_with(root))
        {
            return Err(outside(&paths::short(path)));
        }
        self.touched.insert(path.to_owned());
        Ok(())
    }

    /// The same for a directory that another program reads, with all that is in it.
    pub fn touch_tree(&mut self, directory: &Path) -> Fallible<()> {
        self.touch(directory)?;
        let entries = WalkDir::new(directory).follow_links(true).into_iter();
        // What can't be read is for that program to complain of.
        for entry in entries
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten()
        {
            if entry.path_is_symlink() {
                self.touch(&paths::real(entry.path()))?;
            } else if entry.file_type().is_dir() {
                self.touched.insert(entry.into_path());
            }
        }
        Ok(())
    }

    /// The documents of a file that is no manifest. Of its faults, the first is reported.
    pub fn read_yaml(&mut self, path: &Path) -> Fallible<Vec<Document>> {
        yaml::read_whole(paths::short(path), self.read(path)?)
            .map_err(|mut faults| faults.swap_remove(0).into())
    }

    pub fn read(&mut self, path: &Path) -> Fallible<Vec<u8>> {
        self.touch(path)?;
        let file = std::fs::File::open(path).map_err(|error| unreadable(&name(path), &error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        self.take(
            &name(path),
            file,
            usize::try_from(size).unwrap_or(usize::MAX),
        )
    }

    /// Empty input is refused: a renderer that failed earlier in a pipe must not look like an app with no objects.
    pub fn read_stdin(&mut self) -> Fallible<Vec<u8>> {
        let bytes = self.take("standard input", io::stdin().lock(), 0)?;
        if bytes.trim_ascii().is_empty() {
            let finding = Finding::error(Code::NoManifests, "standard input is empty");
            return Err(finding
                .help("pipe manifests in, or give a path, such as `.`")
                .into());
        }
        Ok(bytes)
    }

    /// Reads to the end, and counts the bytes against the limit for the whole run.
    pub fn take(&mut self, name: &str, reader: impl Read, expected: usize) -> Fallible<Vec<u8>> {
        let room = limits::INPUT_BYTES - self.bytes;
        let mut bytes = Vec::new();
        if expected <= room {
            bytes.reserve_exact(expected);
            reader
                .take(room as u64 + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| unreadable(name, &error))?;
        }
        if expected.max(bytes.len()) > room {
            let message = format!(
                "{name} takes the input past the size limit of {} MiB",
                limits::INPUT_BYTES >> 20
            );
            return Err(Finding::error(Code::Limit, message)
                .help("Argo CD takes no more; split the app")
                .into());
        }
        self.bytes += bytes.len();
        Ok(bytes)
    }

    /// The names in a directory.
    pub fn list(&mut self, directory: &Path) -> Fallible<Vec<String>> {
        self.touched.insert(directory.to_owned());
        let names = std::fs::read_dir(directory).and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                .collect()
        });
        names.map_err(|error| unreadable(&name(directory), &error))
    }

    /// A settings file is never read as a manifest.
    pub fn is_settings(&self, path: &Path) -> bool {
        let same = |config: &PathBuf| {
            config
                .canonicalize()
                .is_ok_and(|config| path.canonicalize().ok() == Some(config))
        };
        path.ends_with(settings::file::NAME) || self.config.as_ref().is_some_and(same)
    }
}
