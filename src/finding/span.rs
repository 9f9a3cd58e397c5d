//! Places in the user's files.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The size of a block, in bytes. To find a line number takes counting the line breaks in one block
/// only.
const BLOCK: usize = 1024;

/// The content of a file or stream, and the name that messages give it.
#[derive(Debug)]
pub struct Text {
    pub name: String,
    pub body: String,
    /// The template that this text was rendered from, if any. Line numbers don't carry over to it.
    template: Option<String>,
    /// The line in which each block of the body starts. Counted when a message first needs it.
    block_lines: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(name: impl Into<String>, body: String) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            body,
            template: None,
            block_lines: OnceLock::new(),
        })
    }

    /// The output of a template.
    pub fn of_template(file: &str, body: String) -> Arc<Self> {
        Arc::new(Self {
            name: Self::rendered_name(file),
            body,
            template: Some(file.to_owned()),
            block_lines: OnceLock::new(),
        })
    }

    /// The name of a renderer's output. Lines in messages are those of the output, so it must not
    /// pass for the file's own.
    pub fn rendered_name(file: &str) -> String {
        format!("{file} (rendered)")
    }

    /// The line of an offset, counted from 1.
    fn line_of(&self, offset: usize) -> usize {
        let bytes = self.body.as_bytes();
        let block_lines = self
            .block_lines
            .get_or_init(|| first_line_of_each_block(bytes));
        let block = offset / BLOCK;
        block_lines[block] + count_line_breaks(&bytes[block * BLOCK..offset])
    }
}

/// The line in which each block starts. There is one more for an offset at the very end.
fn first_line_of_each_block(bytes: &[u8]) -> Vec<usize> {
    let mut line = 1;
    let mut lines = vec![line];
    for block in bytes.chunks(BLOCK) {
        line += count_line_breaks(block);
        lines.push(line);
    }
    lines
}

fn count_line_breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// A stretch of a [`Text`].
///
/// A message quotes that stretch alone, never the rest of its line: in JSON or flow style the line
/// may also hold a Secret's values, and Argo CD shows our messages to anyone who can see the app.
#[derive(Clone, Debug)]
pub struct Span {
    text: Arc<Text>,
    range: Range<usize>,
}

impl Span {
    /// Any range is accepted. It is clamped to the text, and to the boundaries of characters.
    pub fn new(text: &Arc<Text>, range: Range<usize>) -> Self {
        let start = text.body.floor_char_boundary(range.start);
        let end = text.body.floor_char_boundary(range.end.max(range.start));
        Self {
            text: Arc::clone(text),
            range: start..end,
        }
    }

    /// A position, with nothing to quote.
    pub fn point(text: &Arc<Text>, offset: usize) -> Self {
        Self::new(text, offset..offset)
    }

    pub fn file(&self) -> &str {
        &self.text.name
    }

    /// The file to edit, if this lies in the output of a template.
    pub fn template(&self) -> Option<&str> {
        self.text.template.as_deref()
    }

    pub fn text(&self) -> &Arc<Text> {
        &self.text
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Whether another span of the same body starts and ends within this one.
    pub fn contains(&self, other: &Self) -> bool {
        self.range.contains(&other.range.start) && other.range.end <= self.range.end
    }

    pub fn line(&self) -> usize {
        self.text.line_of(self.range.start)
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        let before = &self.text.body[..self.range.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        before[line_start..].chars().count() + 1
    }

    pub fn quote(&self) -> &str {
        &self.text.body[self.range.clone()]
    }

    /// The same place, with nothing to quote.
    pub fn start(&self) -> Self {
        Self::point(&self.text, self.range.start)
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file(), self.line())
    }
}
