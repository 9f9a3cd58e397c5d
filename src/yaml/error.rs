//! Why a document can't be read, or can't be edited.

use crate::limits;

#[derive(Debug, thiserror::Error)]
#[error("{kind}")]
pub struct ParseError {
    /// A place in the whole text, not in the document.
    pub offset: usize,
    pub kind: ParseErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum ParseErrorKind {
    #[error("{0}")]
    Syntax(&'static str),
    #[error("values are nested deeper than the limit of {} levels", limits::DEPTH)]
    TooDeep,
    #[error("the input holds more than the limit of {} values", limits::VALUES)]
    TooManyValues,
    #[error("YAML aliases expand to more than the limit of {} MiB", limits::ALIAS_BYTES >> 20)]
    AliasesTooLarge,
}

impl ParseError {
    pub(super) fn syntax(offset: usize, message: &'static str) -> Self {
        Self {
            offset,
            kind: ParseErrorKind::Syntax(message),
        }
    }

    pub(super) fn long_key(offset: usize) -> Self {
        let message = "a key of more than 1,024 characters needs a `? ` before it";
        Self::syntax(offset, message)
    }

    /// Whether the text is at fault, and not its size.
    pub fn is_syntax(&self) -> bool {
        matches!(self.kind, ParseErrorKind::Syntax(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("the list has no such item")]
    NoSuchItem,
    #[error("there is no mapping to take the key")]
    NoMapping,
    #[error("nothing would be left of the document")]
    NothingLeft,
    #[error("two changes touch the same text")]
    Overlap,
    #[error("a key to remove is written too many times")]
    TooManyRounds,
    #[error("the edited text can't be read: {0}")]
    Unreadable(#[from] ParseError),
    #[error("the edited text does not read as intended")]
    NotAsIntended,
    #[error("the edited text splits into another number of documents")]
    SplitsDifferently,
}
