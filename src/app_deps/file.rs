//! The ConfigMap that holds declarations for all the apps of a namespace.

use std::collections::HashMap;

use crate::finding::{Code, Finding, ObjectKey};
use crate::k8s::kind::CONFIG_MAP;
use crate::limits;
use crate::settings::file::{self, ObjectRule};
use crate::yaml::splice::literal_lines;
use crate::yaml::{Entry as YamlEntry, Value};

/// Its entries have the form of `objects` in the settings file.
#[derive(Clone, Debug)]
pub struct AppsFile {
    pub namespace: String,
    pub entries: Vec<Entry>,
    /// Why it can't be read at all. It then has no entries.
    pub fault: Option<Finding>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub rule: ObjectRule,
    /// What is wrong with its form.
    pub faults: Vec<Finding>,
}

impl AppsFile {
    /// The name of the ConfigMap.
    pub const NAME: &str = "argocd-dag-apps";
    /// The key of its data.
    pub const KEY: &str = "apps.yaml";
    /// What messages call the text that was read from a cluster.
    pub const TITLE: &str = "ConfigMap/argocd-dag-apps";

    /// Whether an object is this ConfigMap, in any namespace.
    pub fn is(object: &ObjectKey) -> bool {
        object.name == Self::NAME && object.is(&CONFIG_MAP)
    }

    /// `text` is the value under [`Self::KEY`].
    #[cfg(feature = "cluster")]
    pub fn of_cluster(namespace: &str, text: Option<&str>) -> Self {
        match text {
            Some(text) => Self::parse(namespace, Self::TITLE, text.into()),
            None => Self::unreadable(namespace, no_key()),
        }
    }

    /// The ConfigMap as the API server gives it.
    #[cfg(feature = "cluster")]
    pub fn of_object(namespace: &str, object: &serde_json::Value) -> Self {
        Self::of_cluster(namespace, object["data"][Self::KEY].as_str())
    }

    /// Reads the ConfigMap's manifest, so that findings name the lines of the file that holds it.
    pub fn of_manifest(namespace: &str, manifest: Value) -> Self {
        let value = manifest.get("data").and_then(|data| data.get(Self::KEY));
        let Some((value, text)) = value.and_then(|it| Some((it, it.as_str()?))) else {
            return Self::unreadable(namespace, no_key().at(manifest.span().start()));
        };
        let span = value.span();
        let lines_before = span.line() - usize::from(literal_lines(value).is_none());
        let text = "\n".repeat(lines_before) + text;
        Self::parse(namespace, span.file(), text.into())
    }

    pub fn parse(namespace: &str, name: &str, bytes: Vec<u8>) -> Self {
        let mut faults = Vec::new();
        let document = file::only_document(name.to_owned(), bytes, &mut faults);
        let mut entries = Vec::new();
        if let Some(document) = &document {
            let root = document.root();
            let repeated: HashMap<_, _> =
                root.repeated_entries().map(|it| (it.name(), it)).collect();
            for entry in file::expect_mapping(root, "the apps", &mut faults) {
                entries.push(read_entry(entry, repeated.get(&entry.name()).copied()));
            }
        }
        if entries.len() > limits::APPS {
            let message = format!("it has more than the limit of {} entries", limits::APPS);
            faults.push(Finding::error(Code::Limit, message).help("use globs and sets"));
        }
        match faults.into_iter().next() {
            Some(fault) => Self::unreadable(namespace, fault),
            None => Self {
                namespace: namespace.to_owned(),
                entries,
                fault: None,
            },
        }
    }

    pub fn unreadable(namespace: &str, mut fault: Finding) -> Self {
        fault.message = format!("{} can't be read: {}", Self::TITLE, fault.message);
        Self {
            namespace: namespace.to_owned(),
            entries: Vec::new(),
            fault: Some(fault),
        }
    }
}

fn no_key() -> Finding {
    let message = format!("it has no text under `{}`", AppsFile::KEY);
    let help = format!("write `{}: |` under `data`", AppsFile::KEY);
    Finding::error(Code::BadSetting, message).help(help)
}

/// Of two equal keys YAML keeps the last, which would drop declarations in silence.
fn read_entry(entry: YamlEntry, repeated: Option<YamlEntry>) -> Entry {
    let mut faults = Vec::new();
    let rule = file::read_object_rule(entry, &mut faults);
    if let Some(second) = repeated.or(entry.value.repeated_entry()) {
        let message = format!("`{}` is written twice", second.name());
        let finding = Finding::error(Code::BadSetting, message).at(second.key.span());
        faults.push(finding.help("join the two"));
    }
    Entry { rule, faults }
}
