//! Builds a [`Document`] from parser events. The only file that knows the YAML library.
//!
//! libyaml-safer is a port of libyaml, as Go's parser is, so the two accept the same odd forms.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use libyaml_safer::{
    Encoding, ErrorKind, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle,
};

use super::scalar::needs_escape;
use super::skim::{self, Hole, OPAQUE_KEYS};
use super::tree::{Data, Document, Form, Node};
use crate::finding::Text;
use crate::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Schemas and data are opaque.
    Lean,
    Whole,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Syntax(String),
    #[error("values are nested deeper than the limit of {} levels", limits::DEPTH)]
    Depth,
    #[error("the input holds more than the limit of {} values", limits::VALUES)]
    Values,
    #[error("YAML aliases expand to more than the limit of {} MiB", limits::ALIAS_BYTES >> 20)]
    Aliases,
}

#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub problem: Problem,
}

pub struct Parsed {
    pub document: Document,
    /// How many bytes the document's aliases stand for.
    pub alias_bytes: usize,
    /// Where text follows the document's end. Go reads no further.
    pub leftover: Option<usize>,
}

/// Parses one document. One that is empty has a null root.
pub fn parse(text: &Arc<Text>, range: Range<usize>, detail: Detail) -> Result<Parsed, Fault> {
    if detail == Detail::Lean {
        let holes = skim::holes(&text.body[range.clone()]);
        if !holes.is_empty()
            && let Ok((parsed, filled)) = Builder::new(text, range.clone(), detail, &holes).run()
            && filled == holes.len()
        {
            return Ok(parsed);
        }
    }
    Builder::new(text, range, detail, &[])
        .run()
        .map(|(parsed, _)| parsed)
}

/// How much a node stands for once aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    depth: usize,
}

struct Open {
    index: usize,
    anchor: Option<String>,
    flow: bool,
    size: Size,
    children: usize,
    /// The latest child, which in a mapping with an odd number of children is a key.
    latest: usize,
    /// How many anchors, aliases and holes, and how much decoded text, came before.
    links: usize,
    decoded: usize,
}

struct Builder<'a> {
    document: Document,
    detail: Detail,
    holes: &'a [Hole],
    holes_filled: usize,
    /// For each hole, where it falls in the parser's input, and how many bytes are left out up to its end.
    shifts: Vec<(usize, usize)>,
    open: Vec<Open>,
    /// An anchor has no size while its node is open.
    anchors: HashMap<String, (usize, Option<Size>)>,
    links: usize,
    alias_bytes: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &Arc<Text>, range: Range<usize>, detail: Detail, holes: &'a [Hole]) -> Self {
        let mut left_out = 0;
        let shift = |hole: &Hole| {
            left_out += hole.lines.len();
            (hole.lines.end - left_out, left_out)
        };
        Self {
            document: Document {
                text: Arc::clone(text),
                range,
                nodes: Vec::new(),
                decoded: String::new(),
                has_opaque_parts: false,
            },
            detail,
            holes,
            holes_filled: 0,
            shifts: holes.iter().map(shift).collect(),
            open: Vec::new(),
            anchors: HashMap::new(),
            links: 0,
            alias_bytes: 0,
        }
    }

    /// The place in the text of a position in the parser's input.
    fn offset(&self, position: u64) -> usize {
        let passed = self
            .shifts
            .partition_point(|shift| shift.0 <= position as usize);
        let left_out = passed.checked_sub(1).map_or(0, |hole| self.shifts[hole].1);
        (self.document.range.start + position as usize + left_out).min(self.document.range.end)
    }

    /// The document, and how many of the holes turned out to be values of their keys.
    fn run(mut self) -> Result<(Parsed, usize), Fault> {
        let text = Arc::clone(&self.document.text);
        let source = &text.body[self.document.range.clone()];
        let (mut head, mut from) = (Vec::new(), 0);
        for hole in self.holes {
            head.extend_from_slice(&source.as_bytes()[from..hole.lines.start]);
            from = hole.lines.end;
        }
        // Go ends the last line too.
        let ending: &[u8] = if source.ends_with('\n') { b"" } else { b"\n" };
        let input = head
            .as_slice()
            .chain(&source.as_bytes()[from..])
            .chain(ending);
        let mut parser = Parser::new();
        // The parser widens all that it is handed to four bytes a character, so hand it little at a time.
        parser.set_input(BufReader::with_capacity(
            source.len().clamp(64, 8192),
            input,
        ));
        parser.set_encoding(Encoding::Utf8);

        let mut reached = self.document.range.start;
        loop {
            let event = match contained(|| parser.parse()) {
                Some(Ok(event)) => event,
                Some(Err(error)) => return Err(self.syntax(&error)),
                None => {
                    return Err(syntax(
                        reached,
                        "the text after this point is not well-formed",
                    ));
                }
            };
            reached = self.offset(event.end_mark.index);
            if matches!(
                event.data,
                EventData::DocumentEnd { .. } | EventData::StreamEnd
            ) {
                break;
            }
            self.take(event)?;
        }
        let leftover = text.body[reached..self.document.range.end]
            .split_inclusive('\n')
            .find_map(|line| {
                let words = line.trim_start_matches("...").trim();
                let start = reached;
                reached += line.len();
                (!words.is_empty() && !words.starts_with('#')).then_some(start)
            });
        if self.document.nodes.is_empty() {
            let start = self.document.range.start as u32;
            let data = Data::Scalar {
                form: Form::Plain,
                decoded: false,
                from: start,
                to: start,
            };
            self.document.nodes.push(Node {
                start,
                end: start,
                data,
            });
        }
        self.document.has_opaque_parts = self
            .document
            .nodes
            .iter()
            .any(|node| matches!(node.data, Data::Opaque));
        self.document.nodes.shrink_to_fit();
        self.document.decoded.shrink_to_fit();
        Ok((
            Parsed {
                document: self.document,
                alias_bytes: self.alias_bytes,
                leftover,
            },
            self.holes_filled,
        ))
    }

    fn syntax(&self, error: &libyaml_safer::Error) -> Fault {
        let (source, start) = (self.document.source(), self.document.range.start);
        if error.kind() == ErrorKind::Reader {
            let refused =
                |c: char| (c < ' ' && !c.is_ascii_whitespace()) || c == '\u{c}' || needs_escape(c);
            return syntax(
                start + source.find(refused).unwrap_or(0),
                "a control character is not allowed here",
            );
        }
        // A key without its colon, or an open quote, is only noticed further on: point at where it began.
        let unclosed =
            error.problem().contains("expected ':'") || error.problem().contains("end of stream");
        let mark = if unclosed {
            error.context_mark()
        } else {
            error.problem_mark()
        };
        let context = error.context().filter(|context| !context.is_empty());
        let words = context.map_or(error.problem().to_owned(), |context| {
            format!("{} {context}", error.problem())
        });
        syntax(mark.map_or(start, |mark| self.offset(mark.index)), words)
    }

    fn take(&mut self, event: Event) -> Result<(), Fault> {
        let (start, end) = (
            self.offset(event.start_mark.index),
            self.offset(event.end_mark.index),
        );
        let node = |data| Node {
            start: start as u32,
            end: end as u32,
            data,
        };
        let index = self.document.nodes.len();
        if index >= limits::VALUES {
            return Err(Fault {
                offset: start,
                problem: Problem::Values,
            });
        }
        match event.data {
            EventData::Scalar {
                anchor,
                tag,
                value,
                style,
                ..
            } => {
                let size = Size {
                    bytes: value.len() + 8,
                    depth: 0,
                };
                let hole = self
                    .hole_here()
                    .filter(|_| start == end && anchor.is_none());
                let node = hole.unwrap_or_else(|| {
                    node(self.scalar(start..end, &value, tag.as_deref(), style))
                });
                self.holes_filled += usize::from(hole.is_some());
                self.links += usize::from(hole.is_some());
                self.document.nodes.push(node);
                self.anchor(anchor, index, Some(size));
                self.close(index, size)
            }
            EventData::Alias { anchor } => {
                let (target, size) = match self.anchors.get(&anchor) {
                    Some(&(target, Some(size))) => (target as u32, size),
                    Some(_) => {
                        return Err(syntax(
                            start,
                            "an alias stands inside the value that it names",
                        ));
                    }
                    None => return Err(syntax(start, "an alias names no anchor of this document")),
                };
                self.links += 1;
                self.alias_bytes += size.bytes;
                if self.alias_bytes > limits::ALIAS_BYTES {
                    return Err(Fault {
                        offset: start,
                        problem: Problem::Aliases,
                    });
                }
                self.document.nodes.push(node(Data::Alias { target }));
                self.close(index, size)
            }
            EventData::MappingStart { anchor, style, .. } => {
                let flow = style == MappingStyle::Flow;
                self.begin(
                    node(Data::Map {
                        flow,
                        next: 0,
                        content: end as u32,
                    }),
                    anchor,
                    flow,
                )
            }
            EventData::SequenceStart { anchor, style, .. } => self.begin(
                node(Data::Seq { next: 0 }),
                anchor,
                style == SequenceStyle::Flow,
            ),
            EventData::MappingEnd | EventData::SequenceEnd => self.end(end),
            _ => Ok(()),
        }
    }

    /// The key that awaits its value.
    fn pending_key(&self) -> Option<Node> {
        let map = self.open.last().filter(|open| open.children % 2 == 1)?;
        matches!(self.document.nodes[map.index].data, Data::Map { .. })
            .then(|| self.document.nodes[map.latest])
    }

    /// Whether the value that comes next may be opaque. No alias may be able to reach it.
    fn may_be_opaque(&self) -> bool {
        let key = self.pending_key().and_then(|key| {
            self.document
                .text
                .body
                .get(key.start as usize..key.end as usize)
        });
        self.detail == Detail::Lean
            && key.is_some_and(|key| OPAQUE_KEYS.contains(&key.trim_matches('"')))
            && self.open.iter().all(|open| open.anchor.is_none())
    }

    fn hole_here(&self) -> Option<Node> {
        let (hole, base) = (
            self.holes.get(self.holes_filled)?,
            self.document.range.start,
        );
        let fits = self.pending_key()?.start as usize == base + hole.key && !self.open.last()?.flow;
        let (start, end) = (
            (base + hole.lines.start) as u32,
            (base + hole.lines.end) as u32,
        );
        (fits && self.may_be_opaque()).then_some(Node {
            start,
            end,
            data: Data::Opaque,
        })
    }

    fn scalar(
        &mut self,
        place: Range<usize>,
        value: &str,
        tag: Option<&str>,
        style: ScalarStyle,
    ) -> Data {
        let form = match tag.map(|tag| tag.strip_prefix("tag:yaml.org,2002:")) {
            None if style == ScalarStyle::Plain => Form::Plain,
            Some(Some("int" | "float" | "bool" | "null" | "merge")) => Form::Plain,
            Some(Some("binary")) => Form::Binary,
            _ => Form::String,
        };
        let from = place.start + usize::from(style != ScalarStyle::Plain);
        let decoded = self.document.text.body.get(from..from + value.len()) != Some(value);
        let from = if decoded {
            self.document.decoded.len()
        } else {
            from
        };
        if decoded {
            self.document.decoded.push_str(value);
        }
        Data::Scalar {
            form,
            decoded,
            from: from as u32,
            to: (from + value.len()) as u32,
        }
    }

    fn anchor(&mut self, anchor: Option<String>, index: usize, size: Option<Size>) {
        if let Some(anchor) = anchor {
            self.links += 1;
            self.anchors.insert(anchor, (index, size));
        }
    }

    fn begin(&mut self, node: Node, anchor: Option<String>, flow: bool) -> Result<(), Fault> {
        if self.open.len() >= limits::DEPTH {
            return Err(Fault {
                offset: node.start as usize,
                problem: Problem::Depth,
            });
        }
        let (index, links, decoded) = (
            self.document.nodes.len(),
            self.links,
            self.document.decoded.len(),
        );
        self.document.nodes.push(node);
        self.anchor(anchor.clone(), index, None);
        let size = Size { bytes: 8, depth: 1 };
        self.open.push(Open {
            index,
            anchor,
            flow,
            size,
            children: 0,
            latest: index,
            links,
            decoded,
        });
        Ok(())
    }

    fn end(&mut self, end: usize) -> Result<(), Fault> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let opaque = open.links == self.links && self.may_be_opaque();
        let nodes = &mut self.document.nodes;
        // The parser ends a block collection where the next token starts, which may be many comments later.
        let (end, after) = (
            if open.flow {
                end as u32
            } else {
                nodes[open.latest].end
            },
            nodes.len() as u32,
        );
        nodes[open.index].end = end;
        match &mut nodes[open.index].data {
            data @ Data::Map { .. } if opaque => {
                *data = Data::Opaque;
                nodes.truncate(open.index + 1);
                self.document.decoded.truncate(open.decoded);
            }
            Data::Map { next, .. } | Data::Seq { next } => *next = after,
            _ => {}
        }
        let named = open.anchor.and_then(|anchor| self.anchors.get_mut(&anchor));
        if let Some((_, size)) = named.filter(|named| named.0 == open.index) {
            *size = Some(open.size);
        }
        self.close(open.index, open.size)
    }

    /// Counts a finished node towards its parent.
    fn close(&mut self, index: usize, size: Size) -> Result<(), Fault> {
        let offset = self.document.nodes[index].start as usize;
        if self.open.len() + size.depth > limits::DEPTH {
            return Err(Fault {
                offset,
                problem: Problem::Depth,
            });
        }
        if let Some(parent) = self.open.last_mut() {
            parent.size = Size {
                bytes: parent.size.bytes + size.bytes,
                depth: parent.size.depth.max(size.depth + 1),
            };
            parent.children += 1;
            parent.latest = index;
        }
        Ok(())
    }
}

fn syntax(offset: usize, words: impl Into<String>) -> Fault {
    Fault {
        offset,
        problem: Problem::Syntax(words.into()),
    }
}

/// Runs a step of the parser, which panics on some malformed tags and escapes, and keeps such a panic quiet.
fn contained<T>(step: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static PARSING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !PARSING.get() {
                report(info);
            }
        }));
    });
    PARSING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(step));
    PARSING.set(false);
    result.ok()
}
