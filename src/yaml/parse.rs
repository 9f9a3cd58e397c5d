//! Builds a [`Document`] from parser events. The only file that knows the YAML library.
//!
//! libyaml-safer is a port of libyaml, as Go's parser is, so the two accept the same odd forms.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use index_vec::IndexVec;
use libyaml_safer::{
    Encoding, ErrorKind, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle,
};

use super::error::{ParseError, ParseErrorKind};
use super::node::{Node, NodeId, NodeKind, ScalarForm};
use super::scalar::needs_escape;
use super::skim::{self, Hole};
use super::tree::{Detail, Document};
use crate::finding::Text;
use crate::limits;

pub struct Parsed {
    pub document: Document,
    /// How many bytes the document's aliases stand for.
    pub alias_bytes: usize,
    /// Where text follows the document's end. Go reads no further.
    pub trailing_text: Option<usize>,
}

/// Parses one document. One that is empty has a null root.
pub fn parse(text: &Arc<Text>, range: Range<usize>, detail: Detail) -> Result<Parsed, ParseError> {
    if let Detail::Skim(keys) = detail {
        // If the parser does not bear out each hole, it reads the document again with none.
        let holes = skim::find_holes(&text.body[range.clone()], keys);
        if !holes.is_empty()
            && let Ok((parsed, filled)) = Builder::new(text, range.clone(), detail, &holes).run()
            && filled == holes.len()
        {
            return Ok(parsed);
        }
    }
    let (parsed, _) = Builder::new(text, range, detail, &[]).run()?;
    Ok(parsed)
}

/// Parses a text that is one document.
pub fn parse_all(text: &Arc<Text>, detail: Detail) -> Result<Document, ParseError> {
    Ok(parse(text, 0..text.body.len(), detail)?.document)
}

/// Parses a document again, with nothing opaque.
pub fn parse_whole(document: &Document) -> Result<Document, ParseError> {
    Ok(parse(&document.text, document.range.clone(), Detail::Whole)?.document)
}

/// How much a node stands for once aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    depth: usize,
}

/// A collection whose end has not come yet.
struct OpenCollection {
    id: NodeId,
    anchor: Option<String>,
    flow: bool,
    size: Size,
    children: usize,
    /// The latest child, which in a mapping with an odd number of children is a key.
    latest: NodeId,
    /// How many anchors, aliases and holes, and how much decoded text, came before.
    links: usize,
    decoded: usize,
}

struct Anchor {
    id: NodeId,
    /// An anchor has no size while its node is open.
    size: Option<Size>,
}

/// How a hole moves the text that follows it.
struct Shift {
    /// Where the hole falls in the parser's input.
    position: usize,
    /// How many bytes are left out up to the hole's end.
    left_out: usize,
}

struct Builder<'a> {
    document: Document,
    holes: &'a [Hole],
    holes_filled: usize,
    /// One for each hole.
    shifts: Vec<Shift>,
    open: Vec<OpenCollection>,
    anchors: HashMap<String, Anchor>,
    /// How many anchors, aliases and holes there have been. A mapping that holds one is kept.
    links: usize,
    alias_bytes: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &Arc<Text>, range: Range<usize>, detail: Detail, holes: &'a [Hole]) -> Self {
        let mut left_out = 0;
        let shift = |hole: &Hole| {
            left_out += hole.lines.len();
            Shift {
                position: hole.lines.end - left_out,
                left_out,
            }
        };
        Self {
            document: Document {
                text: Arc::clone(text),
                range,
                nodes: IndexVec::new(),
                decoded: String::new(),
                detail,
                has_opaque_parts: false,
            },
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
            .partition_point(|shift| shift.position <= position as usize);
        let left_out = passed
            .checked_sub(1)
            .map_or(0, |hole| self.shifts[hole].left_out);
        (self.document.range.start + position as usize + left_out).min(self.document.range.end)
    }

    /// The document, and how many of the holes turned out to be values of their keys.
    fn run(mut self) -> Result<(Parsed, usize), ParseError> {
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
        // The parser widens all that it is handed to four bytes a character, so hand it little at a
        // time.
        parser.set_input(BufReader::with_capacity(
            source.len().clamp(64, 8192),
            input,
        ));
        parser.set_encoding(Encoding::Utf8);

        let mut reached = self.document.range.start;
        loop {
            let event = match catch_panic(|| parser.parse()) {
                Some(Ok(event)) => event,
                Some(Err(error)) => return Err(self.syntax_error(&error)),
                None => {
                    return Err(ParseError::syntax(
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
            self.handle_event(event)?;
        }
        let trailing_text = text.body[reached..self.document.range.end]
            .split_inclusive('\n')
            .find_map(|line| {
                let content = line.trim_start_matches("...").trim();
                let start = reached;
                reached += line.len();
                (!content.is_empty() && !content.starts_with('#')).then_some(start)
            });
        if self.document.nodes.is_empty() {
            let start = self.document.range.start as u32;
            let kind = NodeKind::Scalar {
                form: ScalarForm::Plain,
                decoded: false,
                from: start,
                to: start,
            };
            self.document.nodes.push(Node {
                start,
                end: start,
                kind,
            });
        }
        self.document.has_opaque_parts = self
            .document
            .nodes
            .iter()
            .any(|node| matches!(node.kind, NodeKind::Opaque));
        self.document.nodes.shrink_to_fit();
        self.document.decoded.shrink_to_fit();
        Ok((
            Parsed {
                document: self.document,
                alias_bytes: self.alias_bytes,
                trailing_text,
            },
            self.holes_filled,
        ))
    }

    fn syntax_error(&self, error: &libyaml_safer::Error) -> ParseError {
        let (source, start) = (self.document.source(), self.document.range.start);
        if error.kind() == ErrorKind::Reader {
            let refused =
                |c: char| (c < ' ' && !c.is_ascii_whitespace()) || c == '\u{c}' || needs_escape(c);
            return ParseError::syntax(
                start + source.find(refused).unwrap_or(0),
                "a control character is not allowed here",
            );
        }
        // A key without its colon, or an open quote, is only noticed further on: point at where it
        // began.
        let unclosed =
            error.problem().contains("expected ':'") || error.problem().contains("end of stream");
        let mark = if unclosed {
            error.context_mark()
        } else {
            error.problem_mark()
        };
        let context = error.context().filter(|context| !context.is_empty());
        let message = context.map_or(error.problem().to_owned(), |context| {
            format!("{} {context}", error.problem())
        });
        ParseError::syntax(mark.map_or(start, |mark| self.offset(mark.index)), message)
    }

    fn handle_event(&mut self, event: Event) -> Result<(), ParseError> {
        let (start, end) = (
            self.offset(event.start_mark.index),
            self.offset(event.end_mark.index),
        );
        let node = |kind| Node {
            start: start as u32,
            end: end as u32,
            kind,
        };
        let id = self.document.nodes.next_idx();
        if self.document.nodes.len() >= limits::VALUES {
            return Err(ParseError {
                offset: start,
                kind: ParseErrorKind::TooManyValues,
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
                self.define_anchor(anchor, id, Some(size));
                self.add_to_parent(id, size)
            }
            EventData::Alias { anchor } => {
                let (target, size) = match self.anchors.get(&anchor) {
                    Some(&Anchor {
                        id,
                        size: Some(size),
                    }) => (id, size),
                    Some(_) => {
                        return Err(ParseError::syntax(
                            start,
                            "an alias stands inside the value that it names",
                        ));
                    }
                    None => {
                        return Err(ParseError::syntax(
                            start,
                            "an alias names no anchor of this document",
                        ));
                    }
                };
                self.links += 1;
                self.alias_bytes += size.bytes;
                if self.alias_bytes > limits::ALIAS_BYTES {
                    return Err(ParseError {
                        offset: start,
                        kind: ParseErrorKind::AliasesTooLarge,
                    });
                }
                self.document.nodes.push(node(NodeKind::Alias { target }));
                self.add_to_parent(id, size)
            }
            // `next` is set when the collection ends.
            EventData::MappingStart { anchor, style, .. } => {
                let flow = style == MappingStyle::Flow;
                self.begin_collection(
                    node(NodeKind::Map {
                        flow,
                        next: id,
                        content: end as u32,
                    }),
                    anchor,
                    flow,
                )
            }
            EventData::SequenceStart { anchor, style, .. } => self.begin_collection(
                node(NodeKind::Seq { next: id }),
                anchor,
                style == SequenceStyle::Flow,
            ),
            EventData::MappingEnd | EventData::SequenceEnd => self.end_collection(end),
            _ => Ok(()),
        }
    }

    /// The key that awaits its value.
    fn pending_key(&self) -> Option<Node> {
        let map = self.open.last().filter(|open| open.children % 2 == 1)?;
        matches!(self.document.nodes[map.id].kind, NodeKind::Map { .. })
            .then(|| self.document.nodes[map.latest])
    }

    /// Whether the value that comes next may be opaque. No alias may be able to reach it.
    fn may_be_opaque(&self) -> bool {
        let key = self
            .pending_key()
            .and_then(|key| self.document.text.body.get(key.range()));
        let opaque_keys = self.document.detail.opaque_keys();
        key.is_some_and(|key| opaque_keys.contains(&key.trim_matches('"')))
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
            kind: NodeKind::Opaque,
        })
    }

    fn scalar(
        &mut self,
        place: Range<usize>,
        value: &str,
        tag: Option<&str>,
        style: ScalarStyle,
    ) -> NodeKind {
        let form = match tag.map(|tag| tag.strip_prefix("tag:yaml.org,2002:")) {
            None if style == ScalarStyle::Plain => ScalarForm::Plain,
            Some(Some("int" | "float" | "bool" | "null" | "merge")) => ScalarForm::Plain,
            Some(Some("binary")) => ScalarForm::Binary,
            _ => ScalarForm::String,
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
        NodeKind::Scalar {
            form,
            decoded,
            from: from as u32,
            to: (from + value.len()) as u32,
        }
    }

    fn define_anchor(&mut self, anchor: Option<String>, id: NodeId, size: Option<Size>) {
        if let Some(anchor) = anchor {
            self.links += 1;
            self.anchors.insert(anchor, Anchor { id, size });
        }
    }

    fn begin_collection(
        &mut self,
        node: Node,
        anchor: Option<String>,
        flow: bool,
    ) -> Result<(), ParseError> {
        if self.open.len() >= limits::DEPTH {
            return Err(ParseError {
                offset: node.start as usize,
                kind: ParseErrorKind::TooDeep,
            });
        }
        let links = self.links;
        let decoded = self.document.decoded.len();
        let id = self.document.nodes.push(node);
        self.define_anchor(anchor.clone(), id, None);
        let size = Size { bytes: 8, depth: 1 };
        self.open.push(OpenCollection {
            id,
            anchor,
            flow,
            size,
            children: 0,
            latest: id,
            links,
            decoded,
        });
        Ok(())
    }

    fn end_collection(&mut self, end: usize) -> Result<(), ParseError> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let opaque = open.links == self.links && self.may_be_opaque();
        let nodes = &mut self.document.nodes;
        // The parser ends a block collection where the next token starts, which may be many
        // comments later.
        let end = if open.flow {
            end as u32
        } else {
            nodes[open.latest].end
        };
        let after = nodes.next_idx();
        nodes[open.id].end = end;
        match &mut nodes[open.id].kind {
            kind @ NodeKind::Map { .. } if opaque => {
                *kind = NodeKind::Opaque;
                nodes.truncate(open.id.index() + 1);
                self.document.decoded.truncate(open.decoded);
            }
            NodeKind::Map { next, .. } | NodeKind::Seq { next } => *next = after,
            _ => {}
        }
        let named = open.anchor.and_then(|anchor| self.anchors.get_mut(&anchor));
        // A node inside this one may have taken over the anchor's name.
        if let Some(anchor) = named
            && anchor.id == open.id
        {
            anchor.size = Some(open.size);
        }
        self.add_to_parent(open.id, open.size)
    }

    /// Counts a finished node towards its parent.
    fn add_to_parent(&mut self, id: NodeId, size: Size) -> Result<(), ParseError> {
        let offset = self.document.nodes[id].start as usize;
        if self.open.len() + size.depth > limits::DEPTH {
            return Err(ParseError {
                offset,
                kind: ParseErrorKind::TooDeep,
            });
        }
        if let Some(parent) = self.open.last_mut() {
            parent.size = Size {
                bytes: parent.size.bytes + size.bytes,
                depth: parent.size.depth.max(size.depth + 1),
            };
            parent.children += 1;
            parent.latest = id;
        }
        Ok(())
    }
}

/// Runs a step of the parser, which panics on some malformed tags and escapes, and keeps such a
/// panic quiet.
fn catch_panic<T>(step: impl FnOnce() -> T) -> Option<T> {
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
