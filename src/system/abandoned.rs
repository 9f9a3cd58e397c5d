//! Removes the scratch directories of renders that were killed.
//!
//! At a timeout Argo CD sends the plugin SIGKILL, so that render can't remove its own. Each holds a
//! lock on a file in its directory, which the system frees however the process ends.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::cleanup::DIRECTORY_PREFIX;

const LOCK_FILE: &str = "in-use";

/// Marks a directory as in use, for as long as the file is open.
pub fn lock(directory: &Path) -> io::Result<File> {
    // The lock file gets its name only once it is locked, or another render could find it free.
    let unnamed = directory.join("locking");
    let file = File::create(&unnamed)?;
    file.lock()?;
    fs::rename(unnamed, directory.join(LOCK_FILE))?;
    Ok(file)
}

pub fn remove_all(temp_dir: &Path) {
    for entry in fs::read_dir(temp_dir).into_iter().flatten().flatten() {
        let is_scratch = entry
            .file_name()
            .to_string_lossy()
            .starts_with(DIRECTORY_PREFIX);
        if is_scratch && is_abandoned(&entry.path()) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

fn is_abandoned(directory: &Path) -> bool {
    let path = directory.join(LOCK_FILE);
    path.is_file() && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}
