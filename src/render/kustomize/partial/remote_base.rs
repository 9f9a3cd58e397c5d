//! Reads the URL of a remote base as Kustomize does.

use crate::render::repositories::url;

#[derive(Debug, PartialEq, Eq)]
pub struct RemoteBase<'a> {
    /// The repository's URL as git takes it.
    pub repository: String,
    pub revision: String,
    pub path: &'a str,
}

impl<'a> RemoteBase<'a> {
    pub fn parse(entry: &'a str) -> Option<Self> {
        if entry.contains('\n') {
            return None;
        }
        let entry = strip_prefix_ignoring_case(entry, "git::").unwrap_or(entry);
        let (address, query) = entry.split_once('?').unwrap_or((entry, ""));
        let (host, rest) = split_host(address)?;
        let (repository, path) = split_repository(rest, host.eq_ignore_ascii_case("file://"));
        let parameter = |name| query.split('&').find_map(|pair| pair.strip_prefix(name));
        let revision = parameter("ref=").or(parameter("version="));
        Some(Self {
            repository: format!("{host}{repository}"),
            revision: revision
                .unwrap_or_default()
                .replace("%2F", "/")
                .replace("%2B", "+"),
            path: path.trim_matches('/'),
        })
    }
}

/// Whether a URL's name suggests a file. Kustomize tries each URL as a file first, and this spares
/// most of those tries.
pub fn looks_like_file(entry: &str) -> bool {
    let address = entry.split('?').next().unwrap_or_default();
    url::is_http(entry)
        && [".yaml", ".yml", ".json"]
            .iter()
            .any(|end| address.ends_with(end))
}

/// The host keeps its scheme, its user and the mark after it.
fn split_host(address: &str) -> Option<(&str, &str)> {
    if let Some(rest) = strip_prefix_ignoring_case(address, "file://") {
        return Some(("file://", rest));
    }
    if let Some(rest) = strip_prefix_ignoring_case(address, "github.com")
        && let Some(rest) = rest.strip_prefix(['/', ':'])
    {
        return Some(("https://github.com/", rest));
    }
    if let Some((scheme, rest)) = address.split_once("://")
        && scheme.chars().all(|c| c.is_ascii_alphanumeric())
    {
        let length = rest.find('/').map_or(rest.len(), |slash| slash + 1);
        return Some(address.split_at(scheme.len() + 3 + length));
    }
    let (user, _) = address.split_once('@')?;
    let is_user = user.starts_with(|c: char| c.is_ascii_alphabetic())
        && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !is_user {
        return None;
    }
    Some(address.split_at(address.find([':', '/'])? + 1))
}

fn split_repository(path: &str, is_local: bool) -> (&str, &str) {
    let after_segments = |start: usize, count: usize| {
        let slash = path[start..].match_indices('/').nth(count - 1);
        slash.map_or(path.len(), |(offset, _)| start + offset)
    };
    let end = if let Some(offset) = path.find("_git/") {
        after_segments(offset, 2)
    } else if let Some(offset) = path.find("//") {
        offset
    } else if let Some(offset) = path.find(".git/") {
        offset + ".git".len()
    } else if is_local || path.ends_with(".git") {
        path.len()
    } else {
        after_segments(0, 2)
    };
    path.split_at(end)
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::RemoteBase;

    #[test]
    fn a_url_splits_into_repository_revision_and_path() {
        let cases = [
            ("github.com/o/r/a/b?ref=v1", "https://github.com/o/r v1 a/b"),
            (
                "https://x.io/g/s/r//a?timeout=9&version=b%2Fc",
                "https://x.io/g/s/r b/c a",
            ),
            ("git::https://x.io/g/s/r.git/a", "https://x.io/g/s/r.git  a"),
            ("git@x.io:o/r.git", "git@x.io:o/r.git  "),
            ("ssh://git@x.io:2/o/r/a/", "ssh://git@x.io:2/o/r  a"),
            ("https://x.io/o/p/_git/r/a", "https://x.io/o/p/_git/r  a"),
            ("file:///srv/a/r//b", "file:///srv/a/r  b"),
        ];
        for (entry, expected) in cases {
            let base = RemoteBase::parse(entry).unwrap();
            let parts = [&base.repository, &base.revision, base.path];
            assert_eq!(parts.join(" "), expected);
        }
        for local in [
            "../base",
            "httproute.yaml",
            "a/b@c/d",
            "github.community/a",
            "{path: https://x.io/a}",
        ] {
            assert_eq!(RemoteBase::parse(local), None);
        }
    }
}
