//! Writes all the changed files, or none.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::change::FileChange;
use crate::finding::{Code, Fallible, Finding};

/// Each file is first written in full beside its place, and then they are all renamed. If a rename
/// fails, those before it are undone.
pub fn write_files(changes: &[FileChange]) -> Fallible<()> {
    let mut staged = Vec::new();
    for change in changes {
        let file = check_unchanged(change).and_then(|()| stage(&change.path, &change.new));
        staged.push(file.map_err(|error| failed(&change.path, &error, &[]))?);
    }
    for (position, (change, file)) in changes.iter().zip(staged).enumerate() {
        if let Err(error) = file.persist(&change.path) {
            let done = changes[..position].iter();
            let stuck: Vec<&FileChange> = done.filter(|done| undo(done).is_err()).collect();
            return Err(failed(&change.path, &error.error, &stuck));
        }
    }
    Ok(())
}

fn check_unchanged(change: &FileChange) -> io::Result<()> {
    let now = match fs::read_to_string(&change.path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        result => Some(result?),
    };
    if now != change.old {
        return Err(io::Error::other("it has changed since it was read"));
    }
    // A rename would replace a read-only file, so that is checked here.
    if now.is_some() && fs::metadata(&change.path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

/// The name of the temporary file is no manifest's, in case the process is killed.
fn stage(path: &Path, text: &str) -> io::Result<NamedTempFile> {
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
    Ok(file)
}

fn undo(change: &FileChange) -> io::Result<()> {
    match &change.old {
        Some(old) => Ok(stage(&change.path, old)?.persist(&change.path).map(drop)?),
        None => fs::remove_file(&change.path),
    }
}

fn failed(path: &Path, error: &io::Error, stuck: &[&FileChange]) -> Box<Finding> {
    let message = format!("can't write {}: {error}", path.display());
    let mut finding = Finding::error(Code::NotMigrated, message);
    if stuck.is_empty() {
        finding = finding.note("no file has changed");
    }
    for change in stuck {
        let path = change.path.display();
        finding = finding.note(format!(
            "{path} has its new text, which could not be undone"
        ));
    }
    finding.help("mend that, and run this again").into()
}
