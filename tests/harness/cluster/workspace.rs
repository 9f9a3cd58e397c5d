//! The directory of a run, under `target/tmp`. Its logs stay until the next run.

use std::fs::File;
use std::path::{Path, PathBuf};

pub struct Workspace {
    root: PathBuf,
    /// A second run in the same checkout waits its turn.
    _lock: File,
}

impl Workspace {
    pub fn new(name: &str) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::create_dir_all(&root).unwrap();
        let lock = File::create(root.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        std::fs::remove_dir_all(&root).unwrap();
        Self { root, _lock: lock }
    }

    /// One that is named after the suite and the running test.
    pub fn of_this_test() -> Self {
        let test = std::thread::current().name().unwrap().replace("::", "-");
        Self::new(&format!("{}/{test}", env!("CARGO_CRATE_NAME")))
    }

    /// A directory that exists.
    pub fn directory(&self, path: &str) -> PathBuf {
        std::fs::create_dir_all(self.root.join(path)).unwrap();
        self.root.join(path)
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.directory("logs").join(format!("{name}.log"))
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(self.root.join("state"));
    }
}
