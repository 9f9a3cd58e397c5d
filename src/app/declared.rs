//! Reads what an object declares, under this tool's keys and under those of other tools.

use super::keys::{self, DECLARATIONS};
use super::reference::{self, Malformed, Reference};
use super::selector::Selector;
use super::wait::{CrdName, Wait};
use super::{Id, Resource};
use crate::argocd;
use crate::argocd::phase::Phase;
use crate::finding::{Code, Finding, Span};
use crate::limits;
use crate::settings::table::FOREIGN_KEYS;
use crate::settings::{self, AppSettings};
use crate::yaml::{Entry, Value};

/// A value, the words that gave it, and the annotation that they stand in.
#[derive(Clone, Debug)]
pub struct Written<T> {
    pub value: T,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub reference: Result<Reference, Malformed>,
    /// It came from a glob in the settings file, so it may name the object itself.
    pub may_be_itself: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rerun {
    Change,
    Revision,
}

#[derive(Clone, Debug, Default)]
pub struct Declared {
    pub depends_on: Vec<Written<Mention>>,
    pub selectors: Vec<Written<Selector>>,
    pub same_wave_as: Vec<Written<Mention>>,
    pub last: Option<Span>,
    pub phase: Option<Written<Phase>>,
    pub ids: Vec<String>,
    /// No inferred rule moves the object.
    pub opts_out: bool,
    pub wait_for: Vec<Written<Wait>>,
    pub installs_crds: Vec<Written<CrdName>>,
    /// The objects whose `installs-crds` lists its kind.
    pub installers: Vec<Written<Id>>,
    pub rerun_on: Option<Written<Rerun>>,
    /// In seconds.
    pub takes: Option<u64>,
    /// The items of an Application's `spec.dependsOn`, which must move into the annotation.
    pub in_spec: Option<Vec<String>>,
}

/// A key's text, and whose it is.
pub struct Source<'a> {
    pub owner: &'a str,
    pub text: &'a str,
    pub span: Span,
    pub under_glob: bool,
}

impl Declared {
    /// Whether it needs something: a dependency or a wait.
    pub fn needs(&self) -> bool {
        !self.depends_on.is_empty() || !self.selectors.is_empty() || !self.wait_for.is_empty()
    }

    /// How many items its lists hold.
    pub fn items(&self) -> usize {
        let references = self.depends_on.len() + self.selectors.len() + self.same_wave_as.len();
        references + self.ids.len() + self.wait_for.len() + self.installs_crds.len()
    }

    /// Whether it asks for anything that changes the order.
    pub fn orders(&self) -> bool {
        self.needs()
            || !self.same_wave_as.is_empty()
            || !self.installs_crds.is_empty()
            || self.last.is_some()
            || self.phase.is_some()
            || self.rerun_on.is_some()
    }

    /// Takes in one of [`DECLARATIONS`]. Lists add up; of a single value the later counts.
    pub fn add(&mut self, key: &str, source: &Source, findings: &mut Vec<Finding>) {
        if !source.is_within_limit(findings) {
            return;
        }
        let word = source.text.trim();
        let mut refuse = |item: &str, problem: &str| {
            let message = format!("{} has an invalid `{key}`: `{item}`", source.owner);
            findings.push(
                Finding::error(Code::BadAnnotation, message)
                    .label(source.span.clone(), Some(item), "")
                    .help(problem),
            );
        };
        let lines = source
            .text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        match (key, word) {
            ("depends-on", _) => self
                .depends_on
                .extend(source.mentions(reference::items(word), Reference::parse)),
            ("same-wave-as", _) => self
                .same_wave_as
                .extend(source.mentions(reference::items(word), Reference::parse)),
            ("depends-on-labels", _) => {
                self.selectors
                    .extend(source.parsed(lines, Selector::parse, &mut refuse))
            }
            ("wait-for", _) => self
                .wait_for
                .extend(source.parsed(lines, Wait::parse, &mut refuse)),
            ("installs-crds", _) => {
                self.installs_crds.extend(source.parsed(
                    reference::items(word),
                    CrdName::parse,
                    &mut refuse,
                ));
            }
            // A chart's template may leave a value empty.
            (_, "") => {}
            ("last" | "infer", _) => match (key, word.to_lowercase().parse::<bool>()) {
                ("last", Ok(last)) => self.last = last.then(|| source.span.clone()),
                (_, Ok(infer)) => self.opts_out = !infer,
                _ => refuse(word, "write \"true\" or \"false\""),
            },
            ("phase", _) => match Phase::named(word) {
                Some(phase) => self.phase = Some(source.written(word, phase)),
                None => refuse(word, "write PreSync, Sync or PostSync"),
            },
            ("id", _) if word.contains(|c: char| c.is_whitespace() || "/,*?[]\"'".contains(c)) => {
                refuse(word, "an id is one name, such as `db`");
            }
            ("id", _) => self.ids.push(word.to_owned()),
            ("rerun-on", "change") => self.rerun_on = Some(source.written(word, Rerun::Change)),
            ("rerun-on", "revision") => self.rerun_on = Some(source.written(word, Rerun::Revision)),
            ("rerun-on", _) => refuse(word, "write `change` or `revision`"),
            _ => match settings::seconds(word) {
                Some(seconds) => self.takes = Some(seconds),
                None => refuse(
                    word,
                    "write a duration of up to 30 days, such as `90s` or `5m`",
                ),
            },
        }
    }
}

impl Source<'_> {
    fn is_within_limit(&self, findings: &mut Vec<Finding>) -> bool {
        let message = || {
            format!(
                "{} has a declaration past the limit of {} KiB",
                self.owner,
                limits::DECLARATION_BYTES >> 10
            )
        };
        let fault = || {
            Finding::error(Code::Limit, message())
                .at(self.span.start())
                .help("use a glob or a selector")
        };
        findings.extend((self.text.len() > limits::DECLARATION_BYTES).then(fault));
        self.text.len() <= limits::DECLARATION_BYTES
    }

    fn written<T>(&self, text: &str, value: T) -> Written<T> {
        Written {
            value,
            text: text.to_owned(),
            span: self.span.clone(),
        }
    }

    fn mentions<'t>(
        &self,
        items: impl Iterator<Item = &'t str>,
        parse: fn(&str) -> Result<Reference, Malformed>,
    ) -> impl Iterator<Item = Written<Mention>> {
        items.map(move |item| {
            self.written(
                item,
                Mention {
                    reference: parse(item),
                    may_be_itself: self.under_glob,
                },
            )
        })
    }

    fn parsed<'t, T>(
        &self,
        items: impl Iterator<Item = &'t str>,
        parse: fn(&str) -> Result<T, String>,
        refuse: &mut impl FnMut(&str, &str),
    ) -> Vec<Written<T>> {
        let one = |item| {
            parse(item)
                .map(|value| self.written(item, value))
                .map_err(|problem| refuse(item, &problem))
                .ok()
        };
        items.filter_map(one).collect()
    }
}

pub fn read(resource: &Resource, settings: &AppSettings, findings: &mut Vec<Finding>) -> Declared {
    let mut declared = Declared::default();
    let owner = resource.label.as_str();
    let is_read = |key: &str| {
        FOREIGN_KEYS.contains(&key)
            && !settings
                .order
                .ignore_keys
                .iter()
                .any(|ignored| ignored.name() == key)
    };
    for entry in resource.object.annotations() {
        let key = entry.key.text().unwrap_or_default();
        let own = key.strip_prefix(keys::PREFIX);
        if own.is_some_and(|own| !DECLARATIONS.contains(&own)) {
            findings.extend(unknown(owner, key, entry));
        } else if own.is_some() || (is_read(key) && key.contains('/')) {
            let Some(text) = string(owner, entry, findings) else {
                continue;
            };
            let source = Source {
                owner,
                text,
                span: entry.span(),
                under_glob: false,
            };
            if key.starts_with("argocd-dependency-cmp/") {
                if !source.is_within_limit(findings) {
                    continue;
                }
                let items = reference::items(text).flat_map(str::split_whitespace);
                declared
                    .depends_on
                    .extend(source.mentions(items, Reference::parse_colons));
            } else {
                declared.add(own.unwrap_or("depends-on"), &source, findings);
            }
        }
    }
    let in_spec = resource
        .object
        .root()
        .get("spec")
        .and_then(|spec| spec.entry("dependsOn"));
    if let Some(entry) =
        in_spec.filter(|_| resource.is("argoproj.io", "Application") && is_read("spec.dependsOn"))
    {
        let items = spec_items(owner, entry, findings);
        declared.add(
            "depends-on",
            &Source {
                owner,
                text: &items.join(","),
                span: entry.span(),
                under_glob: false,
            },
            findings,
        );
        declared.in_spec = Some(items);
    }
    if argocd::is_replaced(&resource.object)
        && !resource.is_hook
        && resource.object.name().is_none()
    {
        declared.last.get_or_insert_with(|| resource.object.span());
    }
    declared
}

fn unknown(owner: &str, key: &str, entry: Entry) -> Option<Finding> {
    let ours = [keys::REASON, keys::WARNING, keys::GENERATED].contains(&key);
    let finding = Finding::error(
        Code::UnknownAnnotation,
        format!("{owner} has an unknown annotation `{key}`"),
    );
    (!ours).then(|| {
        finding
            .at(entry.key.span())
            .help(nearest_key(&key[keys::PREFIX.len()..], keys::PREFIX))
    })
}

/// Help for a word that is none of [`DECLARATIONS`].
pub fn nearest_key(word: &str, prefix: &str) -> String {
    let word = word.trim_start_matches(keys::PREFIX).to_lowercase();
    let nearest = DECLARATIONS
        .iter()
        .min_by_key(|key| strsim::osa_distance(word.get(..64).unwrap_or(&word), key));
    format!(
        "did you mean `{prefix}{}`? The keys are {}",
        nearest.unwrap_or(&""),
        DECLARATIONS.join(", ")
    )
}

/// The value of an annotation, which Argo CD takes only as a string.
fn string<'a>(owner: &str, entry: Entry<'a>, findings: &mut Vec<Finding>) -> Option<&'a str> {
    if entry.value.as_str().is_none() {
        let message = format!(
            "`{}` of {owner} is {}, but an annotation must be a string",
            entry.name(),
            entry.value.type_name()
        );
        let items: Vec<&str> = entry.value.items().filter_map(Value::text).collect();
        let text = entry
            .value
            .text()
            .map_or_else(|| items.join(", "), str::to_owned);
        let help = format!("write `{}: {}`", entry.name(), crate::yaml::quoted(&text));
        findings.push(
            Finding::error(Code::NotAString, message)
                .at(entry.span())
                .help(help),
        );
    }
    entry.value.as_str()
}

/// The references in `spec.dependsOn`, as the annotation takes them.
fn spec_items(owner: &str, entry: Entry, findings: &mut Vec<Finding>) -> Vec<String> {
    let items: Vec<Value> = if entry.value.is_list() {
        entry.value.items().collect()
    } else {
        vec![entry.value]
    };
    let text = |item: &Value| {
        let plain = item
            .entries()
            .iter()
            .all(|field| matches!(&*field.name(), "name" | "namespace"));
        match (
            item.text_at("namespace"),
            item.text_at("name").filter(|_| plain),
        ) {
            (Some(namespace), Some(name)) => Some(format!("Application/{namespace}/{name}")),
            (_, name) => name.or(item.text()).map(str::to_owned),
        }
    };
    items
        .iter()
        .filter(|item| !item.is_null())
        .map(text)
        .collect::<Option<_>>()
        .unwrap_or_else(|| {
            let finding = Finding::error(
                Code::BadAnnotation,
                format!("{owner} has an invalid `spec.dependsOn`"),
            );
            findings.push(
                finding
                    .at(entry.span())
                    .help("each item is a reference, or `name` with an optional `namespace`"),
            );
            Vec::new()
        })
}
