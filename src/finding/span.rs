//! Places in the user's files.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The content of a file or stream, and the name that messages give it.
#[derive(Debug)]
pub struct Text {
    pub name: String,
    pub body: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(name: impl Into<String>, body: String) -> Arc<Self> {
        Arc::new(Self { name: name.into(), body, line_starts: OnceLock::new() })
    }

    /// The line of an offset, counted from 1, and the offset where that line starts.
    fn line_of(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.body.as_bytes()).map(|at| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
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
        Self { text: Arc::clone(text), range: bound(range.start)..bound(range.end.max(range.start)) }
    }

    /// A position, with nothing to quote.
    pub fn point(text: &Arc<Text>, offset: usize) -> Self {
        Self::new(text, offset..offset)
    }

    pub fn file(&self) -> &str {
        &self.text.name
    }

    pub fn line(&self) -> usize {
        self.text.line_of(self.range.start).0
    }

    pub fn column(&self) -> usize {
        self.text.body[self.text.line_of(self.range.start).1..self.range.start].chars().count() + 1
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
