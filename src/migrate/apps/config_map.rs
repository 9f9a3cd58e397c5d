//! Adds dependencies to the ConfigMap of the apps. It only ever inserts lines, so what a person has
//! written stays as it is.
//!
//! A comment records what each run has added, so that the next doesn't bring back what a person has
//! taken out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::edits::{declaration, hold_changes, hold_updates, takes_hold};
use super::proposal::{Dependency, on_loop};
use super::units::{Obstacle, Summary, Units};
use crate::app_deps::AppsFile;
use crate::declare::key::Key;
use crate::finding::Span;
use crate::migrate::edit::{FileChange, Sources, object_entries, scalar};
use crate::migrate::summary::{Declaration, Refusal};
use crate::repo::{self, AllApps};
use crate::yaml::splice::literal_lines;
use crate::yaml::{self, Document};

const RECORD_HEADING: &str = "# `argocd-dag migrate` has added these, and doesn't add them again once they are removed above.";
/// How each line of the record starts. It goes on as `web: base db`.
const RECORD: &str = "# argocd-dag added ";

/// The dependencies for one namespace, by the key of their entry.
type Entries = BTreeMap<String, Vec<Dependency>>;

/// Returns the change, and those of the dependencies that it writes. `path` is a real one.
pub fn add(
    all: &AllApps,
    units: &Units,
    path: PathBuf,
    dependencies: Vec<Dependency>,
    summary: &mut Summary,
) -> Result<(Option<FileChange>, Vec<Dependency>), Refusal> {
    let (mut mark, mut old) = ("", None);
    if path.exists() {
        let file = Sources::default()
            .read(&path)
            .ok_or_else(|| unreadable(&path))?;
        (mark, old) = (file.mark, Some(file.body.clone()));
    } else if repo::has_rendered_file(&all.tree) {
        let message = format!("an app renders {} already", AppsFile::TITLE);
        return Err(Refusal::new(message, "give its file to `--declarations`"));
    }
    let usual = repo::usual_namespace(&all.tree);
    let mut by_namespace: BTreeMap<&str, Entries> = BTreeMap::new();
    for dependency in dependencies {
        let (namespace, key) = entry_of(all, units, &dependency);
        let entries = by_namespace.entry(namespace).or_default();
        entries.entry(key).or_default().push(dependency);
    }
    let mut text = Text::new(old.as_deref().unwrap_or_default());
    if by_namespace.is_empty() && text.is_blank() {
        by_namespace.insert(usual, Entries::new());
    }
    let mut written = Vec::new();
    for (namespace, mut entries) in by_namespace {
        let is_new = text.is_blank() || text.lacks_manifest(namespace, usual);
        if is_new {
            text.start_manifest(namespace);
        }
        let section = text
            .section(namespace, usual)
            .ok_or_else(|| unreadable(&path))?;
        let mut record = text.record(&section);
        drop_removed(&mut entries, &mut record, summary);
        if !entries.is_empty() {
            let declarations = declarations(all, &entries, is_new);
            text.extend(&section, &declarations, &record);
        }
        summary.edited += entries.len();
        written.extend(entries.into_values().flatten());
    }
    summary.written = written.len();
    let [old, new] = [old, Some(text.finish())].map(|it| it.map(|it| format!("{mark}{it}")));
    let new = new.filter(|new| Some(new) != old.as_ref());
    Ok((new.map(|new| FileChange { path, old, new }), written))
}

pub fn unreadable(path: &Path) -> Refusal {
    let help = "save it as UTF-8, with `apps.yaml: |` and below that one entry on each line";
    Refusal::new(format!("can't add to {}", path.display()), help)
}

/// The namespace of the ConfigMap that a dependency goes in, and the key of its entry.
fn entry_of<'a>(all: &AllApps, units: &Units<'a>, dependency: &Dependency) -> (&'a str, String) {
    let unit = &units.all[dependency.unit];
    let only = dependency
        .only_for
        .and_then(|app| all.tree.apps[app].spec.as_ref());
    let key = match only {
        None if unit.is_set() => unit.title(),
        _ => only.unwrap_or(unit.spec).key().name.clone(),
    };
    (&unit.spec.key().namespace, key)
}

/// What to write under each key. A new file has `hold: changes` for all.
fn declarations(
    all: &AllApps,
    entries: &Entries,
    is_new: bool,
) -> BTreeMap<String, Vec<Declaration>> {
    let mut declarations: BTreeMap<String, Vec<Declaration>> = BTreeMap::new();
    let mut on_loops = BTreeSet::new();
    for dependency in entries.values().flatten() {
        let specs = on_loop(all, dependency).filter_map(|app| all.tree.apps[app].spec.as_ref());
        on_loops.extend(specs.map(|spec| &spec.key().name));
    }
    for (key, dependencies) in entries {
        let of_key = declarations.entry(key.clone()).or_default();
        of_key.push(declaration(dependencies.iter()));
        let mut pairs = dependencies.iter().flat_map(|it| &*it.pairs);
        if !is_new && !on_loops.contains(key) && pairs.all(|&(_, app)| takes_hold(all, app)) {
            of_key.push(hold_changes());
        }
    }
    for name in on_loops {
        declarations
            .entry(name.clone())
            .or_default()
            .push(hold_updates());
    }
    declarations
}

/// By the key of an entry, the items that have been added to it.
type Record = BTreeMap<String, BTreeSet<String>>;

/// Leaves out what the record has, and puts the rest in it.
fn drop_removed(entries: &mut Entries, record: &mut Record, summary: &mut Summary) {
    for (key, dependencies) in entries.iter_mut() {
        let added = record.entry(key.clone()).or_default();
        dependencies.retain(|it| {
            let is_new = added.insert(it.item.text.clone());
            if !is_new {
                summary.leave_out(Obstacle::Removed, key, it.item.text.clone());
            }
            is_new
        });
        dependencies.sort_by(|left, right| left.item.text.cmp(&right.item.text));
    }
    entries.retain(|_, dependencies| !dependencies.is_empty());
}

/// The file, line by line. Each has its line break.
struct Text {
    lines: Vec<String>,
    newline: &'static str,
}

/// The `apps.yaml` of one namespace.
struct Section {
    file: AppsFile,
    /// The positions of its lines.
    lines: Range<usize>,
    indent: usize,
}

impl Text {
    fn new(text: &str) -> Self {
        Self {
            lines: text.split_inclusive('\n').map(str::to_owned).collect(),
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        }
    }

    fn finish(&self) -> String {
        self.lines.concat()
    }

    fn is_blank(&self) -> bool {
        self.lines.iter().all(|line| line.trim().is_empty())
    }

    fn insert(&mut self, position: usize, indent: usize, lines: &[String]) {
        if let Some(before) = self.lines[..position]
            .last_mut()
            .filter(|it| !it.ends_with('\n'))
        {
            before.push_str(self.newline);
        }
        // The file may go into a chart, where these braces would start a template.
        let whole = |line: &String| {
            format!(
                "{:indent$}{}{}",
                "",
                line.replace("{{", "{ {"),
                self.newline
            )
        };
        let lines: Vec<String> = lines.iter().map(whole).collect();
        self.lines.splice(position..position, lines);
    }

    fn start_manifest(&mut self, namespace: &str) {
        let (name, key, namespace) = (AppsFile::NAME, AppsFile::KEY, scalar(namespace));
        let separator = if self.is_blank() { "" } else { "---\n" };
        let manifest = format!(
            "{separator}\
# The order between the Applications, for `argocd-dag controller` with deploy/controller-hold-all.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
  namespace: {namespace}
  annotations:
    # Before the apps that it orders. A client-side apply would limit it to 256 KiB.
    argocd.argoproj.io/sync-wave: \"-999\"
    argocd.argoproj.io/sync-options: ServerSideApply=true
data:
  {key}: |
    # An app waits only while a dependency has a change on its way, and not for one that fails later.
    \"*\": {{hold: changes}}"
        );
        let lines: Vec<String> = manifest.lines().map(str::to_owned).collect();
        self.insert(self.lines.len(), 0, &lines);
    }

    /// Whether it has ConfigMaps, and none for this namespace.
    fn lacks_manifest(&self, namespace: &str, usual: &str) -> bool {
        let files = repo::read_declarations("", self.finish().into());
        files.is_ok_and(|files| {
            !files
                .iter()
                .any(|it| is_for(&it.namespace, namespace, usual))
        })
    }

    /// `None` too if it is in a form that takes no more lines.
    fn section(&self, namespace: &str, usual: &str) -> Option<Section> {
        let text = self.finish();
        let files = repo::read_declarations("", text.clone().into()).ok();
        let is_meant = |own: &str| is_for(own, namespace, usual);
        let mut files = files?.into_iter();
        let file = files.rfind(|it| is_meant(&it.namespace) && it.fault.is_none())?;
        let documents = yaml::read_whole(String::new(), text.into()).ok()?;
        let manifest = documents.iter().map(Document::root).rfind(|root| {
            root.text_at("metadata.name") == Some(AppsFile::NAME)
                && is_meant(root.text_at("metadata.namespace").unwrap_or_default())
        });
        let mut lines = 0..self.lines.len();
        if let Some(manifest) = manifest {
            let value = manifest.get("data")?.get(AppsFile::KEY)?;
            literal_lines(value)?;
            lines = value.span().line()..last_line(&value.span());
        }
        let first = self.lines[lines.clone()]
            .iter()
            .find(|it| !it.trim().is_empty());
        let indent = first.map_or(4, |line| indent_of(line));
        Some(Section {
            file,
            lines,
            indent,
        })
    }

    fn record(&self, section: &Section) -> Record {
        let mut record = Record::new();
        for line in &self.lines[section.lines.clone()] {
            if let Some((key, items)) = record_line(line) {
                let items = items.split_whitespace().map(str::to_owned);
                record.entry(key.to_owned()).or_default().extend(items);
            }
        }
        record
    }

    /// It works from the end up, so that the positions of the lines above stay as they are.
    fn extend(
        &mut self,
        section: &Section,
        entries: &BTreeMap<String, Vec<Declaration>>,
        record: &Record,
    ) {
        let mut in_lists = BTreeMap::new();
        let mut new_entries = Vec::new();
        for (key, declarations) in entries {
            let is_only_list = declarations.iter().all(Declaration::is_list);
            match self.end_of_list(section, key).filter(|_| is_only_list) {
                Some(end) => _ = in_lists.insert(end, entry_lines(key, declarations).split_off(2)),
                None => {
                    new_entries.extend(entry_lines(&free_key(&section.file, key), declarations))
                }
            }
        }
        new_entries.push(RECORD_HEADING.to_owned());
        for (key, items) in record {
            let items = Vec::from_iter(items.iter().map(String::as_str)).join(" ");
            new_entries.push(format!("{RECORD}{key}: {items}"));
        }
        self.insert(section.lines.end, section.indent, &new_entries);
        for position in section.lines.clone().rev() {
            let line = &self.lines[position];
            if line.trim() == RECORD_HEADING || record_line(line).is_some() {
                self.lines.remove(position);
            } else if let Some(items) = in_lists.get(&(position + 1)) {
                let items: Vec<String> =
                    items.iter().map(|it| it.trim_start().to_owned()).collect();
                self.insert(position + 1, indent_of(line), &items);
            }
        }
    }

    /// The position after the `depends-on` of an entry, if that has one item on each line.
    fn end_of_list(&self, section: &Section, key: &str) -> Option<usize> {
        let entry = section
            .file
            .entries
            .iter()
            .find(|it| it.rule.reference == key)?;
        let mut annotations = entry.rule.annotations.iter();
        let list = annotations.find(|it| it.key == Key::DependsOn.name())?;
        let end = last_line(&list.span);
        // What is written under an anchor or an alias is another entry's too.
        let lines = self.lines.get(entry.rule.span.line() - 1..end)?;
        let has_anchor = |line: &String| line.split('#').next().is_some_and(|it| it.contains('&'));
        if lines.is_empty() || lines.iter().any(has_anchor) {
            return None;
        }
        // Lines that look like a list may also be those of a text.
        let is_block = list
            .span
            .quote()
            .lines()
            .next()?
            .split('#')
            .next()?
            .trim_end()
            .ends_with(':');
        (is_block && self.lines.get(end - 1)?.trim_start().starts_with("- ")).then_some(end)
    }
}

/// `usual` is the namespace of a ConfigMap that names none.
fn is_for(own: &str, namespace: &str, usual: &str) -> bool {
    own == namespace || (own.is_empty() && namespace == usual)
}

fn entry_lines(key: &str, declarations: &[Declaration]) -> Vec<String> {
    object_entries(&[(key.to_owned(), declarations.iter().collect())]).block
}

/// A spelling of the key that no entry has, since YAML takes each key once.
fn free_key(file: &AppsFile, key: &str) -> String {
    let (kind, name) = key.split_once('/').unwrap_or(("Application", key));
    let spellings = [
        key.to_owned(),
        format!("{kind}/{name}"),
        format!("{kind}.argoproj.io/{name}"),
    ];
    let is_free = |it: &String| file.entries.iter().all(|entry| entry.rule.reference != *it);
    spellings
        .into_iter()
        .find(is_free)
        .unwrap_or(format!("{key}?"))
}

fn record_line(line: &str) -> Option<(&str, &str)> {
    let (key, items) = line.trim().strip_prefix(RECORD)?.split_once(": ")?;
    (!key.contains(' ')).then_some((key, items))
}

/// Counted from 1, and so also the position of the line after it.
fn last_line(span: &Span) -> usize {
    span.line() + span.quote().trim_end().matches('\n').count()
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
