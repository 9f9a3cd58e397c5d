//! Reads a revision of a git repository, and leaves its index and its files as they are.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// The user's settings that would make an export partial, run their hooks, or write into the repository.
const OVERRIDES: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    /// The repository that holds an absolute path, which need not exist.
    pub fn around(path: &Path) -> Result<Self, String> {
        let directory = path.ancestors().find(|path| path.is_dir()).unwrap_or(path);
        let root = output(git(directory).args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self {
            root: crate::source::real_path(Path::new(&root)),
        })
    }

    pub fn commit(&self, revision: &OsStr) -> Result<String, String> {
        let mut commit = OsString::from(revision);
        commit.push("^{commit}");
        let found = output(
            git(&self.root)
                .args(["rev-parse", "--verify", "--quiet", "--end-of-options"])
                .arg(commit),
        );
        let is_id = |id: &String| id.chars().all(|c| c.is_ascii_hexdigit());
        found
            .ok()
            .filter(is_id)
            .ok_or_else(|| "git knows no such commit; a shallow clone may lack it".to_owned())
    }

    /// Writes all files of a commit, since a base or a subchart may be anywhere. Returns their root too.
    pub fn export(&self, commit: &str) -> Result<(TempDir, PathBuf), String> {
        let failure = |error| format!("can't make a temporary directory: {error}");
        let directory = tempfile::tempdir().map_err(failure)?;
        let real = crate::source::real_path(directory.path());
        // The root keeps its name, from which that of an app may be taken.
        let root = real
            .join("files")
            .join(self.root.file_name().unwrap_or_default());
        // By this the sources find the root, from which a path such as `/values.yaml` counts.
        std::fs::create_dir_all(root.join(".git")).map_err(failure)?;
        let mut prefix = OsString::from("--prefix=");
        prefix.push(root.join(""));
        let index = real.join("index");
        output(
            git(&self.root)
                .env("GIT_INDEX_FILE", &index)
                .args(["read-tree", commit]),
        )?;
        output(
            git(&self.root)
                .env("GIT_INDEX_FILE", &index)
                .args(["checkout-index", "--all"])
                .arg(prefix),
        )?;
        Ok((directory, root))
    }
}

fn git(directory: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(directory)
        .args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]))
        .stdin(Stdio::null());
    // In a git hook these are set, and would make git take any directory for the top.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git
}

/// The one line that git prints, or else its complaint.
fn output(git: &mut Command) -> Result<String, String> {
    tracing::debug!("running {git:?}");
    let output = git
        .output()
        .map_err(|error| format!("can't run git: {error}"))?;
    let text = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches(['\r', '\n'])
            .to_owned()
    };
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(text(&output.stderr).replace('\n', "; "))
    }
}
