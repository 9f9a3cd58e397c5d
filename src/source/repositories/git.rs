//! Fetches the files of one commit with git.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::cache::{Cache, Memo, digest};
use super::error::Cause;
use super::process::{self, QUERY_TIME, TRANSFER_TIME};
use super::{url, versions};

/// These turn off the user's settings that would run their programs or change the files.
const OVERRIDES: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.autocrlf=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
];

/// A git hook that runs us has these set, and they would lead git to the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SHALLOW_FILE",
];

/// The commit of each ref.
type Refs = BTreeMap<String, String>;

/// The URLs of the git remotes of the work tree that holds a directory.
pub fn remotes(directory: &Path) -> Vec<String> {
    let mut config = git(directory);
    config.args(["config", "--get-regexp", r"^remote\..*\.url$"]);
    let output = process::run(&mut config, QUERY_TIME).unwrap_or_default();
    String::from_utf8_lossy(&output)
        .lines()
        .filter_map(|line| Some(line.split_once(' ')?.1.to_owned()))
        .collect()
}

pub fn is_commit(revision: &str) -> bool {
    matches!(revision.len(), 40 | 64) && is_hexadecimal(revision)
}

fn is_hexadecimal(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_hexdigit())
}

#[derive(Default)]
pub struct Git {
    refs: Memo<Result<Arc<Refs>, Cause>>,
    commits: Memo<Result<PathBuf, Cause>>,
}

impl Git {
    /// With a `tag_prefix`, a version or range is about the tags that start so.
    pub fn fetch(
        &self,
        url: &str,
        revision: &str,
        tag_prefix: &str,
        cache: &Cache,
    ) -> Result<PathBuf, Cause> {
        if is_commit(revision) {
            return self.fetch_commit(url, revision, revision, cache);
        }
        let refs = self.refs.get(url, || list_refs(url, cache))?;
        match find_ref(&refs, revision, tag_prefix) {
            Some((name, commit)) => self.fetch_commit(url, name, commit, cache),
            None if revision.len() >= 7 && is_hexadecimal(revision) => {
                self.fetch_commit(url, revision, revision, cache)
            }
            None => Err(Cause::Failed("it has no such branch or tag".to_owned())),
        }
    }

    fn fetch_commit(
        &self,
        url: &str,
        name: &str,
        commit: &str,
        cache: &Cache,
    ) -> Result<PathBuf, Cause> {
        let id = digest(&["commit", &url::identity(url), commit]);
        self.commits.get(&id, || {
            if let Some(entry) = cache.entry(&id) {
                return Ok(entry);
            }
            let work = cache.work_directory()?;
            let tree = work.path().join("tree");
            fs::create_dir(&tree)?;
            check_out(url, name, commit, &tree)?;
            // It has the URL with its credentials, and no render reads it.
            fs::remove_dir_all(tree.join(".git"))?;
            Ok(cache.keep(&id, &tree)?)
        })
    }
}

fn list_refs(url: &str, cache: &Cache) -> Result<Arc<Refs>, Cause> {
    let work = cache.work_directory()?;
    let mut list = git(work.path());
    list.args(["ls-remote", "--", url]);
    let output = process::run(&mut list, QUERY_TIME)?;
    let mut refs = Refs::new();
    for line in String::from_utf8_lossy(&output).lines() {
        if let Some((commit, name)) = line.split_once('\t')
            && is_commit(commit)
            && (name == "HEAD" || name.starts_with("refs/"))
        {
            // The commit of an annotated tag follows the tag itself.
            refs.insert(name.trim_end_matches("^{}").to_owned(), commit.to_owned());
        }
    }
    Ok(Arc::new(refs))
}

fn find_ref<'a>(refs: &'a Refs, revision: &str, tag_prefix: &str) -> Option<(&'a str, &'a str)> {
    let tag_start = format!("refs/tags/{tag_prefix}");
    let tags = refs.keys().filter_map(|name| name.strip_prefix(&tag_start));
    let tag = versions::highest(revision, tags).unwrap_or(revision);
    let names = [
        revision.to_owned(),
        format!("refs/heads/{revision}"),
        format!("{tag_start}{tag}"),
    ];
    let (name, commit) = names.iter().find_map(|name| refs.get_key_value(name))?;
    Some((name, commit))
}

/// `name` is a ref of the server's or hexadecimal, and so is `commit`.
fn check_out(url: &str, name: &str, commit: &str, tree: &Path) -> Result<(), Cause> {
    let run = |arguments: &[&str]| process::run(git(tree).args(arguments), TRANSFER_TIME);
    let switch = || run(&["checkout", "--quiet", "--detach", commit]);
    run(&["init", "--quiet", "--template="])?;
    run(&["remote", "add", "--", "origin", url])?;
    let shallow = run(&["fetch", "--quiet", "--depth=1", "--", "origin", name]);
    if let Err(cause) = shallow.and_then(|_| switch()) {
        if matches!(cause, Cause::TimedOut(_)) {
            return Err(cause);
        }
        // Not every server gives a single commit, and none knows one by a short id.
        let mut fetch = vec!["fetch", "--quiet", "--tags", "--", "origin"];
        fetch.push("+refs/heads/*:refs/remotes/origin/*");
        if !is_hexadecimal(name) {
            fetch.push(name);
        }
        run(&fetch)?;
        switch().map_err(|_| Cause::Failed("it has no such commit".to_owned()))?;
    }
    if tree.join(".gitmodules").is_file() {
        let mut update = git(tree);
        // The repository names these, so none may be a directory of this machine.
        update
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git")
            .args(["submodule", "--quiet", "update", "--init", "--recursive"]);
        process::run(&mut update, TRANSFER_TIME)?;
    }
    Ok(())
}

fn git(directory: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(directory);
    for setting in OVERRIDES {
        git.args(["-c", setting]);
    }
    for variable in REPOSITORY_VARIABLES {
        git.env_remove(variable);
    }
    // Nothing may ask a question. Credential helpers and SSH agents still answer.
    git.env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_ASKPASS", "")
        .env("GCM_INTERACTIVE", "never")
        .env("SSH_ASKPASS", "false")
        .env("SSH_ASKPASS_REQUIRE", "force");
    // Not `ext`, by which a URL is a command.
    git.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file")
        .env("GIT_HTTP_LOW_SPEED_TIME", QUERY_TIME.as_secs().to_string());
    git
}
