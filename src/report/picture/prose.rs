//! The words of a message, in which backticks stand around code.

use serde::Serialize;

use crate::report::escape::printable;

/// Plain text and code by turns, plain text first.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Prose(Vec<String>);

impl Prose {
    /// A backtick within a word is part of a user's text, and stays.
    pub fn of(text: &str) -> Self {
        let text = printable(text);
        let mut parts = Vec::new();
        let mut start = 0;
        let mut opening = None;
        for (at, _) in text.match_indices('`') {
            match opening {
                None if at == 0 || text[..at].ends_with([' ', '(']) => opening = Some(at),
                Some(open) if ends_word(&text[at + 1..]) => {
                    parts.push(text[start..open].to_owned());
                    parts.push(text[open + 1..at].to_owned());
                    start = at + 1;
                    opening = None;
                }
                _ => {}
            }
        }
        parts.push(text[start..].to_owned());
        Self(parts)
    }

    /// For a tooltip, which has only one font.
    pub fn with_quotes(&self) -> String {
        let mut out = String::new();
        for (index, part) in self.0.iter().enumerate() {
            if index % 2 == 1 {
                out += &format!("“{part}”");
            } else {
                out += part;
            }
        }
        out
    }
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', ',', '.', ':', ';', ')', '?', '\''])
}
