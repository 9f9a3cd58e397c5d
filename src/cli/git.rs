//! Reads a revision of a git repository, and leaves its index and its files as they are.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

use crate::source::{RunningProgram, TempDir, real_path};

/// These turn off the user's settings that would make an export partial, run their hooks, or write
/// into the repository.
const OVERRIDES: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("can't run git: {0}")]
    Spawn(#[source] io::Error),
    #[error("{}", stderr.replace('\n', "; "))]
    Failed { stderr: String },
    #[error("git knows no such commit; a shallow clone may lack it")]
    UnknownCommit { revision: OsString },
    #[error("can't make a temporary directory: {0}")]
    TempDir(#[source] io::Error),
}

pub struct Repository {
    pub root: PathBuf,
}

/// The files of a commit, in a temporary directory.
pub struct Export {
    pub root: PathBuf,
    _removed_on_drop: TempDir,
}

impl Repository {
    /// The repository that holds an absolute path, which need not exist.
    pub fn containing(path: &Path) -> Result<Self, GitError> {
        let directory = path.ancestors().find(|path| path.is_dir()).unwrap_or(path);
        let root = run(git(directory).args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self {
            root: real_path(Path::new(&root)),
        })
    }

    pub fn resolve_commit(&self, revision: &OsStr) -> Result<String, GitError> {
        let mut commit = OsString::from(revision);
        commit.push("^{commit}");
        let mut rev_parse = git(&self.root);
        rev_parse
            .args(["rev-parse", "--verify", "--quiet", "--end-of-options"])
            .arg(commit);
        match run(&mut rev_parse) {
            // For `^main`, git succeeds and prints `^` before the id.
            Ok(id) if id.chars().all(|c| c.is_ascii_hexdigit()) => Ok(id),
            _ => Err(GitError::UnknownCommit {
                revision: revision.to_owned(),
            }),
        }
    }

    /// The absolute paths of the files that differ from a commit's, with those that are not added.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<PathBuf>, GitError> {
        let tracked = [
            "-c",
            "diff.autoRefreshIndex=true",
            "--no-optional-locks",
            "diff",
            "--no-ext-diff",
            "--name-only",
            "--no-renames",
            "-z",
            commit,
            "--",
        ];
        let untracked = ["ls-files", "--others", "--exclude-standard", "-z"];
        let mut paths = Vec::new();
        for arguments in [tracked.as_slice(), &untracked] {
            let listed = output(git(&self.root).args(arguments))?;
            let names = listed.split('\0').filter(|name| !name.is_empty());
            paths.extend(names.map(|name| self.root.join(name)));
        }
        Ok(paths)
    }

    /// Writes all files of a commit, since a base or a subchart may be anywhere.
    pub fn export(&self, commit: &str, temp_dir: &Path) -> Result<Export, GitError> {
        let directory = TempDir::new_in(temp_dir).map_err(GitError::TempDir)?;
        let real_directory = directory.path();
        // The root keeps its name, from which that of an app may be taken.
        let root = real_directory
            .join("files")
            .join(self.root.file_name().unwrap_or_default());
        // By this the sources find the root, from which a path such as `/values.yaml` counts.
        fs::create_dir_all(root.join(".git")).map_err(GitError::TempDir)?;

        let index = real_directory.join("index");
        run(git(&self.root)
            .env("GIT_INDEX_FILE", &index)
            .args(["read-tree", commit]))?;
        // Only with a final separator is the prefix a directory.
        let mut prefix = OsString::from("--prefix=");
        prefix.push(root.join(""));
        run(git(&self.root)
            .env("GIT_INDEX_FILE", &index)
            .args(["checkout-index", "--all"])
            .arg(prefix))?;
        Ok(Export {
            root,
            _removed_on_drop: directory,
        })
    }
}

fn git(directory: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(directory).stdin(Stdio::null());
    for setting in OVERRIDES {
        git.args(["-c", setting]);
    }
    // In a git hook these are set, and would make git take any directory for the top.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git
}

/// Returns the one line that git prints.
fn run(git: &mut Command) -> Result<String, GitError> {
    Ok(output(git)?.trim_end_matches(['\r', '\n']).to_owned())
}

fn output(git: &mut Command) -> Result<String, GitError> {
    let _span = tracing::info_span!("program", command = "git").entered();
    tracing::debug!("running {git:?}");
    let (child, stdout, stderr) = RunningProgram::spawn(git).map_err(GitError::Spawn)?;
    // Either pipe may fill up while the other is read.
    let (stdout, stderr) = thread::scope(|scope| {
        let stderr = scope.spawn(|| read_all(stderr));
        (read_all(stdout), stderr.join().unwrap_or_default())
    });
    if !child.wait().map_err(GitError::Spawn)?.success() {
        let stderr = stderr.trim_end().to_owned();
        return Err(GitError::Failed { stderr });
    }
    Ok(stdout)
}

fn read_all(mut pipe: impl Read) -> String {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).ok();
    String::from_utf8_lossy(&bytes).into_owned()
}
