//! Runs git: to read a revision of the user's repository, and to fetch a commit of another.
//!
//! Nothing here changes the user's index or files.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::cleanup::TempDir;
use super::environment::Purpose;
use super::paths;
use super::program::{self, Limits, ProgramError};
use crate::limits;

/// These turn off the user's settings that would make a checkout partial, run their programs, or
/// write into the repository.
const OVERRIDES: [&str; 7] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

/// The protocols that a repository may ask for in its own files. `file` would read a directory of
/// this machine, and with `ext` a URL is a command.
pub const NETWORK_PROTOCOLS: &str = "https:http:ssh:git";

/// A git hook that runs us has these set, and they would lead git to the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SHALLOW_FILE",
];

/// The commit of each ref of a repository, by the name of the ref.
pub type Refs = BTreeMap<String, String>;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error(transparent)]
    Program(ProgramError),
    #[error("{}", stderr.replace('\n', "; "))]
    Failed { stderr: String },
    #[error("git knows no such commit; a shallow clone may lack it")]
    UnknownCommit { revision: OsString },
    #[error("can't make a temporary directory: {0}")]
    TempDir(#[source] io::Error),
}

impl From<ProgramError> for GitError {
    fn from(error: ProgramError) -> Self {
        match error {
            ProgramError::Failed { stderr, .. } => Self::Failed { stderr },
            other => Self::Program(other),
        }
    }
}

/// A git repository on this machine.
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
        let root = run_for_line(git(directory).args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self {
            root: paths::real(Path::new(&root)),
        })
    }

    pub fn resolve_commit(&self, revision: &OsStr) -> Result<String, GitError> {
        let mut commit = OsString::from(revision);
        commit.push("^{commit}");
        let mut rev_parse = git(&self.root);
        rev_parse
            .args(["rev-parse", "--verify", "--quiet", "--end-of-options"])
            .arg(commit);
        match run_for_line(&mut rev_parse) {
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
            "--ignore-submodules=none",
            "-z",
            commit,
            "--",
        ];
        let untracked = ["ls-files", "--others", "--exclude-standard", "-z"];
        let mut names = list_paths(&self.root, &tracked)?;
        names.extend(list_paths(&self.root, &untracked)?);
        Ok(names.iter().map(|name| self.root.join(name)).collect())
    }

    /// Writes all files of a commit, since a base or a subchart may be anywhere.
    pub fn export(&self, commit: &str, temp_dir: &Path) -> Result<Export, GitError> {
        let directory = TempDir::locked_in(temp_dir).map_err(GitError::TempDir)?;
        let real_directory = directory.path();
        // The root keeps its name, from which that of an app may be taken.
        let root = real_directory
            .join("files")
            .join(self.root.file_name().unwrap_or_default());
        // An empty `.git` marks the root, from which a path such as `/values.yaml` counts.
        fs::create_dir_all(root.join(".git")).map_err(GitError::TempDir)?;

        let index = real_directory.join("index");
        run_for_line(
            git(&self.root)
                .env("GIT_INDEX_FILE", &index)
                .args(["read-tree", commit]),
        )?;
        // Only with a final separator is the prefix a directory.
        let mut prefix = OsString::from("--prefix=");
        prefix.push(root.join(""));
        run_for_line(
            git(&self.root)
                .env("GIT_INDEX_FILE", &index)
                .args(["checkout-index", "--all"])
                .arg(prefix),
        )?;
        Ok(Export {
            root,
            _removed_on_drop: directory,
        })
    }
}

/// The top of the git work tree that a real path is in.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|ancestor| ancestor.join(".git").exists())
}

/// Whether a real path is among the files of the repository at `root`. What is in `.git` is not:
/// in CI, that holds the job's token.
pub fn is_content(path: &Path, root: &Path) -> bool {
    let is_git = |name: &OsStr| name.eq_ignore_ascii_case(".git");
    let below = path.strip_prefix(root);
    below.is_ok_and(|below| !below.iter().any(is_git))
}

/// The files that are tracked, or that `git add` would track, relative to the top of a work tree.
/// `None` if the directory is no such top.
pub fn known_files(top: &Path) -> Option<Vec<PathBuf>> {
    // An export has an empty `.git`, from which git would go on to a repository above.
    let git = top.join(".git");
    if !git.is_file() && !git.join("HEAD").exists() {
        return None;
    }
    list_paths(
        top,
        &[
            "ls-files",
            "--cached",
            "--others",
            "--exclude-standard",
            "-z",
        ],
    )
    .ok()
}

/// Runs a git command that prints paths with `-z`.
fn list_paths(directory: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>, ProgramError> {
    let listing = program::run(git(directory).args(arguments), Limits::LOCAL)?.stdout;
    let names = listing.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    Ok(names.map(path_of_bytes).collect())
}

#[cfg(unix)]
fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// The URLs of the remotes of the work tree that holds a directory.
pub fn remotes(directory: &Path) -> Vec<String> {
    let mut config = git(directory);
    config.args(["config", "--get-regexp", r"^remote\..*\.url$"]);
    let Ok(output) = program::run(&mut config, Limits::QUERY) else {
        return Vec::new();
    };
    let text = output.text();
    let entries = text.lines().filter_map(|line| line.split_once(' '));
    entries.map(|(_key, url)| url.to_owned()).collect()
}

/// Whether a revision is a whole commit id, of SHA-1 or SHA-256.
pub fn is_commit(revision: &str) -> bool {
    matches!(revision.len(), 40 | 64) && is_hexadecimal(revision)
}

pub fn is_hexadecimal(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_hexdigit())
}

/// Asks a server for its refs. `directory` is an empty one to run git in.
pub fn list_refs(url: &str, directory: &Path) -> Result<Refs, ProgramError> {
    let mut list = git_for_fetching(directory);
    let output = program::run(list.args(["ls-remote", "--", url]), Limits::QUERY)?;
    let mut refs = Refs::new();
    for line in output.text().lines() {
        if let Some((commit, name)) = line.split_once('\t')
            && is_commit(commit)
            && (name == "HEAD" || name.starts_with("refs/"))
        {
            // The commit of an annotated tag follows the tag itself.
            refs.insert(name.trim_end_matches("^{}").to_owned(), commit.to_owned());
        }
    }
    Ok(refs)
}

/// Fetches a commit into the empty directory `tree`. Returns false if the server doesn't have it.
///
/// `name` is a ref that the server listed, or hexadecimal. So neither can pass for a flag.
pub fn check_out(url: &str, name: &str, commit: &str, tree: &Path) -> Result<bool, ProgramError> {
    let (url, credentials) = move_credentials(url);
    let git = || {
        let mut git = git_for_fetching(tree);
        git.args(&credentials);
        git
    };
    let limits = Limits::download(tree, limits::REPOSITORY_BYTES);
    let run = |arguments: &[&str]| program::run(git().args(arguments), limits);
    let switch = || run(&["checkout", "--quiet", "--detach", commit]);
    run(&["init", "--quiet", "--template="])?;
    run(&["remote", "add", "--", "origin", &url])?;
    let shallow = run(&["fetch", "--quiet", "--depth=1", "--", "origin", name]);
    if let Err(error) = shallow.and_then(|_| switch()) {
        if error.is_limit() {
            return Err(error);
        }
        // Not every server gives a single commit, and none knows one by a short id.
        let mut fetch = vec!["fetch", "--quiet", "--tags", "--", "origin"];
        fetch.push("+refs/heads/*:refs/remotes/origin/*");
        if !is_hexadecimal(name) {
            fetch.push(name);
        }
        run(&fetch)?;
        if switch().is_err() {
            return Ok(false);
        }
    }
    if tree.join(".gitmodules").is_file() {
        let mut update = git();
        update.env("GIT_ALLOW_PROTOCOL", NETWORK_PROTOCOLS).args([
            "submodule",
            "--quiet",
            "update",
            "--init",
            "--recursive",
        ]);
        program::run(&mut update, limits)?;
    }
    Ok(true)
}

/// Returns a URL without its user and password, and the arguments with which git puts them back as
/// it connects. That way git writes them to no file, not even for a submodule.
fn move_credentials(url: &str) -> (String, Vec<String>) {
    if let Some((scheme @ ("http" | "https"), rest)) = url.split_once("://")
        && let (authority, path) = rest.split_once('/').unwrap_or((rest, ""))
        && let Some((user, host)) = authority.rsplit_once('@')
    {
        // For git, the first `=` ends the name of the setting.
        let user = user.replace('=', "%3D");
        let setting = format!("url.{scheme}://{user}@{host}/.insteadOf={scheme}://{host}/");
        let arguments = vec!["-c".to_owned(), setting];
        return (format!("{scheme}://{host}/{path}"), arguments);
    }
    (url.to_owned(), Vec::new())
}

fn git(directory: &Path) -> Command {
    let mut git = program::command("git", Purpose::Fetch);
    git.current_dir(directory);
    for setting in OVERRIDES {
        git.args(["-c", setting]);
    }
    for variable in REPOSITORY_VARIABLES {
        git.env_remove(variable);
    }
    git
}

/// A git that asks no question, gives up on a silent server, and writes files as they are stored.
/// Credential helpers and SSH agents still answer.
fn git_for_fetching(directory: &Path) -> Command {
    let mut git = git(directory);
    git.args(["-c", "core.autocrlf=false", "-c", "http.lowSpeedLimit=1"])
        .env("GIT_HTTP_LOW_SPEED_TIME", "30")
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_ASKPASS", "")
        .env("GCM_INTERACTIVE", "never")
        .env("SSH_ASKPASS", "false")
        .env("SSH_ASKPASS_REQUIRE", "force")
        .env("GIT_ALLOW_PROTOCOL", format!("{NETWORK_PROTOCOLS}:file"))
        .env("GIT_LFS_SKIP_SMUDGE", "1");
    git
}

/// Returns the one line that git prints.
fn run_for_line(git: &mut Command) -> Result<String, GitError> {
    tracing::debug!("running git {:?}", git.get_args().collect::<Vec<_>>());
    let output = program::run(git, Limits::LOCAL)?;
    Ok(output.text().trim_end_matches(['\r', '\n']).to_owned())
}
