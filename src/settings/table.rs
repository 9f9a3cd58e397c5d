//! Every setting, once. Flags, the settings file and plugin parameters all follow from these rows.

use serde_json::Value as Json;

use crate::finding::{Code, Finding, words};

/// The other ways to write `depends-on`, which `ignore-keys` can turn off.
pub const FOREIGN_KEYS: [&str; 5] = [
    "spec.dependsOn",
    "config.kubernetes.io/depends-on",
    "argocd.argoproj.io/depends-on",
    "argocd.argoproj.io/dependsOn",
    "argocd-dependency-cmp/depends-on",
];

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Duration,
    Switch,
    /// The first is the default.
    Choice(&'static [&'static str]),
    /// Items in a list, or in one string with this between them. Line breaks always separate.
    List(char),
    Choices(&'static [&'static str]),
}

#[derive(Debug)]
pub struct Setting {
    /// As a plugin parameter. In the file, a dot opens a block.
    pub name: &'static str,
    pub flag: &'static str,
    pub shape: Shape,
    pub help: &'static str,
}

const fn own(name: &'static str, shape: Shape, help: &'static str) -> Setting {
    Setting { name, flag: name, shape, help }
}

const fn source(name: &'static str, flag: &'static str, shape: Shape, help: &'static str) -> Setting {
    Setting { name, flag, shape, help }
}

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    own("namespace", Shape::Text, "Namespace of objects that name none; never written into them"),
    own("app-name", Shape::Text, "The Application's name, for the Helm release and for the names of gates"),
    own("revision", Shape::Text, "The commit, for `rerun-on: revision`"),
    own("infer", Shape::Choice(&["preserve", "full", "none"]), "Which inferred rules apply"),
    own("existing-waves", Shape::Choice(&["keep", "replace"]), "Keep the order of hand-written waves, or start from 0"),
    own("missing-refs", Shape::Choice(&["error", "warn"]), "What a reference that matches nothing is"),
    own("schedule", Shape::Choice(&["earliest", "fastest"]), "The fewest waves, or the least estimated time"),
    own("strict", Shape::Switch, "Warnings fail the run"),
    own("annotate-reasons", Shape::Switch, "Write argocd-dag/reason on each object that moves"),
    own("ignore-keys", Shape::Choices(&FOREIGN_KEYS), "Other tools' ways to write depends-on that are not to be read"),
    own("health-checked", Shape::List(','), "Kinds, as group/Kind, for which you gave Argo CD a health check"),
    own("wait-for", Shape::List('\n'), "Hold the whole app for `RESOURCE/[NAMESPACE/]NAME [CONDITION]`"),
    own("gate-image", Shape::Text, "The kubectl image that gates run"),
    own("gate-timeout", Shape::Duration, "How long a gate waits before it fails the sync, such as 10m"),
    own("gate-service-account", Shape::Text, "An existing ServiceAccount for gates, so that no RBAC is emitted"),
    source("directory.recurse", "directory-recurse", Shape::Switch, "Read subdirectories too"),
    source("directory.include", "directory-include", Shape::Text, "Read only files whose path matches this glob"),
    source("directory.exclude", "directory-exclude", Shape::Text, "Leave out files whose path matches this glob"),
];

pub fn find(name: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.name == name)
}

/// The error for a name that is no setting. `what` is what the user took it for.
pub fn unknown(what: &str, name: &str) -> Finding {
    let by_other_name = |setting: &&Setting| setting.flag == name || setting.name.rsplit('.').next() == Some(name);
    let names = SETTINGS.iter().flat_map(|setting| [setting.name, setting.name.split('.').next().unwrap_or_default()]);
    let near = SETTINGS.iter().find(by_other_name).map(|setting| setting.name);
    let finding = Finding::error(Code::BadSetting, format!("unknown {what} `{name}`"));
    match near.or_else(|| words::nearest(name, names.chain(["objects"]).filter(|&known| known != name))) {
        Some(near) => finding.help(format!("did you mean `{near}`?")),
        None => finding.help("docs/settings.md lists the settings"),
    }
}

impl Shape {
    /// The value as [`super::Settings`] takes it, null if it is not set, or else what is wrong with it.
    pub fn read(self, value: Json) -> Result<Json, String> {
        let one_of = |choices: &[&str], text: String| match choices.contains(&text.as_str()) {
            true => Ok(Json::from(text)),
            false => Err(format!("can't be `{text}`; it takes {}", choices.join(", "))),
        };
        match self {
            _ if value.is_null() || value == "" => Ok(Json::Null),
            Self::Text => scalar(value).map(Json::from),
            Self::Duration => match super::seconds(&scalar(value)?) {
                Some(seconds @ 1..) => Ok(seconds.into()),
                _ => Err("must be a duration between 1s and 30d".to_owned()),
            },
            Self::Switch => match scalar(value)?.as_str() {
                "true" | "on" => Ok(true.into()),
                "false" | "off" => Ok(false.into()),
                other => Err(format!("can't be `{other}`; it takes true, false")),
            },
            Self::Choice(choices) => one_of(choices, scalar(value)?),
            Self::List(separator) => list(value, separator).map(Json::from),
            Self::Choices(choices) => list(value, ',')?.into_iter().map(|item| one_of(choices, item)).collect(),
        }
    }
}

fn scalar(value: Json) -> Result<String, String> {
    match value {
        Json::String(text) => Ok(text),
        Json::Bool(_) | Json::Number(_) => Ok(value.to_string()),
        _ => Err("must be a single value".to_owned()),
    }
}

fn list(value: Json, separator: char) -> Result<Vec<String>, String> {
    let items = if let Json::Array(items) = value { items } else { vec![value] };
    let texts: Vec<String> =
        items.into_iter().map(scalar).collect::<Result<_, _>>().map_err(|_| "must be a list of text")?;
    let items = texts.iter().flat_map(|text| text.split([separator, '\n'])).map(str::trim);
    Ok(items.filter(|item| !item.is_empty()).map(str::to_owned).collect())
}
