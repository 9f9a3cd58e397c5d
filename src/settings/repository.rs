//! The keys of the `.argocd-dag.yaml` at the top of a repository that are about all its apps. A
//! render of one app passes over them.

use super::file::{self, expect_mapping};
use super::layer::{Layer, REPOSITORY_KEYS};
use crate::finding::{Code, Fallible, Finding, Span};
use crate::yaml::{Entry, Value};

const ROOT_KEYS: [&str; 4] = ["application", "path", "values", "clusters"];

#[derive(Default)]
pub struct RepositorySettings {
    pub roots: Vec<ListedRoot>,
    /// The URL of a repository, and the checkout that stands for it.
    pub repos: Vec<(String, Written)>,
    /// Globs for the names of apps.
    pub skip_apps: Vec<String>,
    /// The file's other settings, if it has any of the keys above. A file without them is that of
    /// an app at the top.
    pub others: Option<Layer>,
}

/// One entry of `roots`, whose keys are the flags of the same names.
#[derive(Default)]
pub struct ListedRoot {
    pub name: String,
    pub applications: Vec<Written>,
    pub paths: Vec<Written>,
    pub values: Vec<Written>,
    pub clusters: Vec<Written>,
}

/// A text of the file, with its place.
pub struct Written {
    pub text: String,
    pub span: Span,
}

pub fn read(name: String, bytes: Vec<u8>) -> Fallible<RepositorySettings> {
    let mut settings = RepositorySettings::default();
    let mut findings = Vec::new();
    if let Some(document) = file::only_document(name.clone(), bytes.clone(), &mut findings) {
        let root = document.root();
        for entry in entries(root, "roots", &mut findings) {
            settings.roots.push(read_root(entry, &mut findings));
        }
        for entry in entries(root, "repos", &mut findings) {
            let url = entry.name().into_owned();
            let paths = texts(entry, &mut findings).into_iter();
            settings.repos.extend(paths.map(|path| (url.clone(), path)));
        }
        if let Some(entry) = root.entry("skip-apps") {
            let globs = texts(entry, &mut findings).into_iter();
            settings.skip_apps = globs.map(|glob| glob.text).collect();
        }
        // The whole file is checked in any case, or a misspelt `roots` would go unseen.
        let layer = file::read(name, bytes, &mut findings);
        let is_for_all = REPOSITORY_KEYS.iter().any(|key| root.get(key).is_some());
        settings.others = is_for_all.then_some(layer);
    }
    match findings.into_iter().find(Finding::is_error) {
        Some(error) => Err(error.into()),
        None => Ok(settings),
    }
}

fn entries<'a>(root: Value<'a>, key: &str, findings: &mut Vec<Finding>) -> Vec<Entry<'a>> {
    match root.get(key) {
        Some(value) => expect_mapping(value, &format!("`{key}`"), findings),
        None => Vec::new(),
    }
}

fn read_root(listed: Entry, findings: &mut Vec<Finding>) -> ListedRoot {
    let mut root = ListedRoot {
        name: listed.name().into_owned(),
        ..ListedRoot::default()
    };
    for entry in expect_mapping(listed.value, "a root", findings) {
        let list = match entry.name().as_ref() {
            "application" => &mut root.applications,
            "path" => &mut root.paths,
            "values" => &mut root.values,
            "clusters" => &mut root.clusters,
            other => {
                let finding = Finding::error(Code::BadSetting, format!("a root has no `{other}`"))
                    .at(entry.key.span())
                    .suggest(other, ROOT_KEYS)
                    .help(format!("its keys are {}", ROOT_KEYS.join(", ")));
                findings.push(finding);
                continue;
            }
        };
        *list = texts(entry, findings);
    }
    if root.applications.is_empty() && root.paths.is_empty() {
        let message = format!(
            "the root `{}` has no `application` and no `path`",
            root.name
        );
        let finding = Finding::error(Code::BadSetting, message).at(listed.key.span());
        findings.push(finding.help("write it as `{application: clusters/staging/root.yaml}`"));
    }
    root
}

/// The value of an entry, which is one text or a list of them.
fn texts(entry: Entry, findings: &mut Vec<Finding>) -> Vec<Written> {
    let items = if entry.value.is_list() {
        entry.value.items().collect()
    } else {
        vec![entry.value]
    };
    let mut texts = Vec::new();
    for item in items.into_iter().filter(|item| !item.is_null()) {
        let Some(text) = item.text() else {
            let message = format!("`{}` must be text or a list of text", entry.name());
            findings.push(Finding::error(Code::BadSetting, message).at(item.span().start()));
            continue;
        };
        texts.push(Written {
            text: text.to_owned(),
            span: item.span(),
        });
    }
    texts
}
