//! One spelling for each path.

use std::path::{Path, PathBuf};

/// The absolute path, with links followed as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let real = |start: &Path| {
        let mut real = start.canonicalize().ok()?;
        real.extend(absolute.strip_prefix(start).ok()?);
        Some(real)
    };
    absolute.ancestors().find_map(real).unwrap_or_else(|| absolute.clone())
}
