//! Places in the user's files.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The content of a file or stream, and the name that messages give it.
#[derive(Debug)]
pub struct Text {
    pub name: String,
    pub body: String,
    /// The line in which each block of the body starts.
    block_lines: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(name: impl Into<String>, body: String) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            body,
            block_lines: OnceLock::new(),
        })
    }

    /// The line of an offset, counted from 1.
    fn line_of(&self, offset: usize) -> usize {
        const BLOCK: usize = 1024;
        let breaks = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let lines = self.block_lines.get_or_init(|| {
            let mut lines = vec![1];
            self.body
                .as_bytes()
                .chunks(BLOCK)
                .for_each(|block| lines.push(lines[lines.len() - 1] + breaks(block)));
            lines
        });
        lines[offset / BLOCK] + breaks(&self.body.as_bytes()[offset - offset % BLOCK..offset])
    }
}

/// A stretch of a [`Text`].
///
/// A message quotes that stretch alone, never the rest of its line: in JSON or flow style the line may also hold a
/// Secret's values, and Argo CD shows our messages to anyone who can see the app.
#[derive(Clone, Debug)]
pub struct Span {
    text: Arc<Text>,
    range: Range<usize>,
}

impl Span {
    pub fn new(text: &Arc<Text>, range: Range<usize>) -> Self {
        let bound = |offset: usize| text.body.floor_char_boundary(offset);
        Self {
            text: Arc::clone(text),
            range: bound(range.start)..bound(range.end.max(range.start)),
        }
    }

    /// A position, with nothing to quote.
    pub fn point(text: &Arc<Text>, offset: usize) -> Self {
        Self::new(text, offset..offset)
    }

    pub fn file(&self) -> &str {
        &self.text.name
    }

    pub fn line(&self) -> usize {
        self.text.line_of(self.range.start)
    }

    pub fn column(&self) -> usize {
        self.text.body[..self.range.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1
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
