//! Resolves a revision of a git repository, and keeps the files of that commit in the cache.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::Cause;
use super::url;
use crate::argocd::version::{self, VersionRange};
use crate::system::cache::{Cache, Memo, digest};
use crate::system::git::{self, Refs, is_commit, is_hexadecimal};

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
            if !git::check_out(url, name, commit, &tree)? {
                return Err(Cause::Failed("it has no such commit".to_owned()));
            }
            // `.git` holds the URL with its credentials, and no render reads it.
            fs::remove_dir_all(tree.join(".git"))?;
            Ok(cache.keep(&id, &tree)?)
        })
    }
}

fn list_refs(url: &str, cache: &Cache) -> Result<Arc<Refs>, Cause> {
    let work = cache.work_directory()?;
    Ok(Arc::new(git::list_refs(url, work.path())?))
}

fn find_ref<'a>(refs: &'a Refs, revision: &str, tag_prefix: &str) -> Option<(&'a str, &'a str)> {
    let tag_start = format!("refs/tags/{tag_prefix}");
    let tags = refs.keys().filter_map(|name| name.strip_prefix(&tag_start));
    let tag = highest_tag(revision, tags).unwrap_or(revision);
    let names = [
        revision.to_owned(),
        format!("refs/heads/{revision}"),
        format!("{tag_start}{tag}"),
    ];
    let (name, commit) = names.iter().find_map(|name| refs.get_key_value(name))?;
    Some((name, commit))
}

/// The highest tag in a version range. `None` if no tag is in it, or if the revision is no range:
/// Argo CD takes a single version, even a short one like `1.2`, for the name of a tag.
fn highest_tag<'a>(revision: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if version::parse(revision).is_some() {
        return None;
    }
    let range = VersionRange::parse(revision)?;
    let versions = tags.filter_map(|tag| Some((version::parse(tag)?, tag)));
    let (_, tag) = versions
        .filter(|(version, _)| range.contains(version))
        .max()?;
    Some(tag)
}
