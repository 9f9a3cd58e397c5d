//! Edits a document in its own text, touching as few bytes as it can.

use std::collections::BTreeSet;
use std::ops::Range;

use super::parse::{Detail, parse};
use super::scalar::{quoted, resolve};
use super::tree::{Data, Document, Entry, Form, Value};
use crate::finding::Text;

const ANNOTATIONS: &[&str] = &["metadata", "annotations"];

/// One key of an object to set to a string, or to remove.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) map: &'static [&'static str],
    pub(super) key: &'static str,
    pub(super) value: Option<String>,
}

impl Change {
    pub fn annotate(key: &'static str, value: impl Into<Option<String>>) -> Self {
        Self {
            map: ANNOTATIONS,
            key,
            value: value.into(),
        }
    }

    pub fn rename(name: String) -> Self {
        Self {
            map: &["metadata"],
            key: "name",
            value: Some(name),
        }
    }

    pub fn remove_from_spec(key: &'static str) -> Self {
        Self {
            map: &["spec"],
            key,
            value: None,
        }
    }

    /// The deepest value on the way to the key that exists.
    fn reach<'a>(&self, object: Value<'a>) -> Value<'a> {
        let mut value = object;
        for key in self.map.iter().chain([&self.key]) {
            let Some(deeper) = value.get(key) else { break };
            value = deeper;
        }
        value
    }

    fn entry<'a>(&self, object: Value<'a>) -> Option<Entry<'a>> {
        self.map
            .iter()
            .try_fold(object, |value, key| value.get(key))?
            .entry(self.key)
    }
}

/// The changes to one object of a document.
pub struct Edit {
    pub item: Option<usize>,
    pub changes: Vec<Change>,
}

/// A range of the text, and what takes its place.
type Patch = (Range<usize>, String);

/// How often a key may be written, or merged in, and still be removed.
const MOST_ROUNDS: usize = 16;

/// The edited text, which the caller must verify.
pub fn splice(original: &Document, edits: &[Edit]) -> Option<String> {
    let mut reread: Option<Document> = None;
    for _ in 0..MOST_ROUNDS {
        let document = reread.as_ref().unwrap_or(original);
        let editor = Editor::new(document, edits)?;
        // Each sort of patch needs the positions that the one before leaves, though few documents need the first two.
        let Some(patches) = [Editor::unshare, Editor::remove]
            .iter()
            .map(|step| step(&editor))
            .find(|p| !p.is_empty())
        else {
            return editor.apply(editor.set()?);
        };
        let text = Text::new("", editor.apply(patches)?);
        reread = Some(
            parse(&text, 0..text.body.len(), Detail::Lean)
                .ok()?
                .document,
        );
    }
    None
}

struct Editor<'a> {
    document: &'a Document,
    body: &'a str,
    newline: &'static str,
    objects: Vec<(Value<'a>, &'a [Change])>,
}

impl<'a> Editor<'a> {
    fn new(document: &'a Document, edits: &'a [Edit]) -> Option<Self> {
        let root = document.root();
        let items: Vec<Value> = root
            .get("items")
            .into_iter()
            .flat_map(Value::items)
            .collect();
        let object = |edit: &'a Edit| {
            Some((
                edit.item.map_or(Some(root), |at| items.get(at).copied())?,
                &*edit.changes,
            ))
        };
        let crlf = document
            .source()
            .split_once('\n')
            .is_some_and(|(line, _)| line.ends_with('\r'));
        let (body, objects) = (
            &document.text.body[..document.range.end],
            edits.iter().map(object).collect::<Option<_>>()?,
        );
        Some(Self {
            document,
            body,
            newline: if crlf { "\r\n" } else { "\n" },
            objects,
        })
    }

    fn changes(&self) -> impl Iterator<Item = (Value<'a>, &'a Change)> {
        self.objects
            .iter()
            .flat_map(|&(object, changes)| changes.iter().map(move |change| (object, change)))
    }

    fn apply(&self, mut patches: Vec<Patch>) -> Option<String> {
        patches.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut out, mut from) = (String::new(), self.document.range.start);
        for (range, text) in patches {
            out.push_str(self.body.get(from..range.start)?);
            out.push_str(&text);
            from = range.end;
        }
        Some(out + self.body.get(from..)?)
    }

    /// Spells out each alias through which an edit would leak into another place, or behind which it would be lost.
    fn unshare(&self) -> Vec<Patch> {
        let (mut followed, mut touched, mut replaced) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for (object, change) in self.changes() {
            let value = change.reach(object);
            followed.extend(value.via);
            touched.insert(value.via.unwrap_or(value.index));
            if let Some(entry) = change.entry(object).filter(|entry| entry.map.via.is_none()) {
                followed.extend(entry.key.via);
                replaced.extend(entry.key.index..self.document.next(value.index));
            }
        }
        let aliases = (0..).zip(&self.document.nodes).filter_map(|(index, node)| {
            let Data::Alias { target } = node.data else {
                return None;
            };
            let shares = touched
                .range(target..self.document.next(target))
                .next()
                .is_some()
                || replaced.contains(&target);
            (shares || followed.contains(&index)).then(|| {
                (
                    node.start as usize..node.end as usize,
                    flow_text(self.document.value(index, None)),
                )
            })
        });
        aliases.collect()
    }

    fn remove(&self) -> Vec<Patch> {
        let removal = |&(object, changes): &(Value<'a>, &[Change])| {
            let entry = changes
                .iter()
                .filter(|change| change.value.is_none())
                .find_map(|change| change.entry(object))?;
            let (start, end) = (
                entry.key.node().start as usize,
                entry.value.node().end as usize,
            );
            let mut later = entry
                .map
                .written()
                .skip_while(|other| other.key.index != entry.key.index)
                .skip(1);
            let earlier = entry
                .map
                .written()
                .take_while(|other| other.key.index != entry.key.index)
                .last();
            let first_on_line = self.body[self.line_start(start)..start].trim().is_empty();
            Some(match (earlier, later.next()) {
                (None, None) => self.replace(entry.map, "{}"),
                _ if !is_flow(entry.map) && first_on_line => {
                    (self.line_start(start)..self.line_end(end), String::new())
                }
                (_, Some(next)) => (start..self.place(next.key).start, String::new()),
                (Some(previous), None) => (self.place(previous.value).end..end, String::new()),
            })
        };
        self.objects.iter().filter_map(removal).collect()
    }

    fn set(&self) -> Option<Vec<Patch>> {
        let mut patches = Vec::new();
        for &(object, changes) in &self.objects {
            let (mut annotations, mut fields) = (Vec::new(), Vec::new());
            for (change, value) in changes
                .iter()
                .filter_map(|change| Some((change, quoted(change.value.as_ref()?))))
            {
                match change.entry(object) {
                    Some(entry) => patches.push(self.replace(entry.value, &value)),
                    None if change.map == ANNOTATIONS => annotations.push((change.key, value)),
                    None => fields.push((change.key, value)),
                }
            }
            let metadata = object.entry("metadata")?;
            match metadata.value.entry("annotations") {
                _ if annotations.is_empty() => {}
                Some(entry) if entry.value.is_map() => {
                    patches.push(self.insert(entry.value, &annotations)?)
                }
                Some(entry) if is_flow(entry.map) => {
                    patches.push(self.replace(entry.value, &flow_map(&annotations)))
                }
                Some(entry) => {
                    let null = self.place(entry.value);
                    let lines =
                        self.lines(self.column(entry.map)? + self.step(metadata)?, &annotations);
                    patches.push((
                        self.body[..null.start].trim_end_matches(' ').len()..null.end,
                        String::new(),
                    ));
                    patches.push(self.after_line(null.end, lines));
                }
                None if is_flow(metadata.value) => {
                    fields.push(("annotations", flow_map(&annotations)))
                }
                None => {
                    let lines = self.lines(
                        self.column(metadata.value)? + self.step(metadata)?,
                        &annotations,
                    );
                    fields.push((
                        "annotations",
                        format!("{}{}", self.newline, lines.trim_end()),
                    ));
                }
            }
            if !fields.is_empty() {
                patches.push(self.insert(metadata.value, &fields)?);
            }
        }
        Some(patches)
    }

    /// Where a value is written, or else the alias that stands for it.
    fn place(&self, value: Value) -> Range<usize> {
        let node = self.document.nodes[value.via.unwrap_or(value.index) as usize];
        node.start as usize..node.end as usize
    }

    fn replace(&self, value: Value, text: &str) -> Patch {
        let place = self.place(value);
        // A block scalar takes in its last line break, and an empty value stands right after its colon.
        let end = place.start
            + self.body[place.clone()]
                .trim_end_matches(['\r', '\n', ' '])
                .len();
        (
            place.start..end,
            if self.body[..place.start].ends_with(':') {
                format!(" {text}")
            } else {
                text.to_owned()
            },
        )
    }

    /// Adds entries that a mapping lacks.
    fn insert(&self, map: Value, entries: &[(&str, String)]) -> Option<Patch> {
        let Data::Map { flow, content, .. } = map.node().data else {
            return None;
        };
        if !flow {
            return Some(self.after_line(
                map.node().end as usize,
                self.lines(self.column(map)?, entries),
            ));
        }
        // At the front, where the text can't run into a trailing comma or an empty value.
        let (at, pairs) = (content as usize, flow_pairs(entries));
        let space = &self.body[at..self.body.len() - self.body[at..].trim_start().len()];
        let text = match map.written().next() {
            None => pairs.join(", "),
            Some(_) if space.is_empty() => pairs.iter().map(|pair| format!("{pair}, ")).collect(),
            Some(_) => pairs.iter().map(|pair| format!("{space}{pair},")).collect(),
        };
        Some((at..at, text))
    }

    fn lines(&self, column: usize, entries: &[(&str, String)]) -> String {
        let line = |(key, value): &(&str, String)| {
            let space = if value.starts_with(self.newline) {
                ""
            } else {
                " "
            };
            format!("{:column$}{key}:{space}{value}{}", "", self.newline)
        };
        entries.iter().map(line).collect()
    }

    /// Puts whole lines after the line in which something ends.
    fn after_line(&self, end: usize, lines: String) -> Patch {
        let at = self.line_end(end);
        (
            at..at,
            if self.body[..at].ends_with('\n') {
                lines
            } else {
                format!("{}{}", self.newline, lines.trim_end())
            },
        )
    }

    fn line_start(&self, offset: usize) -> usize {
        self.body[..offset]
            .rfind(['\n', '\r'])
            .map_or(0, |at| at + 1)
            .max(self.document.range.start)
    }

    fn line_end(&self, end: usize) -> usize {
        if self.body[..end].ends_with('\n') {
            return end;
        }
        self.body[end..]
            .find('\n')
            .map_or(self.body.len(), |at| end + at + 1)
    }

    /// The indentation of a block mapping's keys.
    fn column(&self, map: Value) -> Option<usize> {
        let Data::Map { content, .. } = map.node().data else {
            return None;
        };
        Some(content as usize - self.line_start(content as usize))
    }

    /// How far this file indents a level.
    fn step(&self, metadata: Entry) -> Option<usize> {
        Some(
            self.column(metadata.value)?
                .saturating_sub(self.column(metadata.map)?)
                .clamp(1, 8),
        )
    }
}

fn is_flow(map: Value) -> bool {
    matches!(map.node().data, Data::Map { flow: true, .. })
}

/// Keys are quoted, so that JSON stays JSON.
fn flow_pairs(entries: &[(&str, String)]) -> Vec<String> {
    entries
        .iter()
        .map(|(key, value)| format!("{}: {value}", quoted(key)))
        .collect()
}

fn flow_map(entries: &[(&str, String)]) -> String {
    format!("{{{}}}", flow_pairs(entries).join(", "))
}

/// A value on one line, with no alias left in it.
fn flow_text(value: Value) -> String {
    let text = value.text().unwrap_or_default();
    match value.node().data {
        Data::Map { .. } => {
            let pair =
                |entry: &Entry| format!("{}: {}", quoted(&entry.name()), flow_text(entry.value));
            format!(
                "{{{}}}",
                value
                    .entries()
                    .iter()
                    .map(pair)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Data::Seq { .. } => format!(
            "[{}]",
            value.items().map(flow_text).collect::<Vec<_>>().join(", ")
        ),
        Data::Scalar {
            form: Form::Binary, ..
        } => format!("!!binary {}", quoted(text)),
        Data::Scalar {
            form: Form::Plain, ..
        } if resolve(text).is_some() => (if text.is_empty() { "null" } else { text }).to_owned(),
        _ => quoted(text),
    }
}
