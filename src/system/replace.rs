//! Replaces a user's file in one step, so that nobody finds it half written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

/// Writes the new text beside a file, with that file's owner and mode. Persisting the result puts
/// it in place, and dropping it removes it.
///
/// Its name is no manifest's, in case the process is killed outright.
pub fn stage(path: &Path, text: &str) -> io::Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".argocd-dag-").suffix(".tmp");
    let old = fs::metadata(path).ok();
    #[cfg(unix)]
    if old.is_none() {
        // As for any new file, the umask decides.
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root needs to.
            fchown(file.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    // The file is closed, since a process may have only so many open.
    Ok(file.into_temp_path())
}
