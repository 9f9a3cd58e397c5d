//! `snakecase`, `kebabcase` and `camelcase`, which in sprig have rules of their own for digits and
//! signs: `k8s` becomes `k_8s`.

use std::sync::LazyLock;

use regex::Regex;

use super::call::{Function, fixed, pattern};

pub const FUNCTIONS: &[Function] = &[
    fixed("kebabcase", 1, |call| Ok(joined(call.text(0)?, '-').into())),
    fixed("snakecase", 1, |call| Ok(joined(call.text(0)?, '_').into())),
    fixed("camelcase", 1, |call| Ok(camel(call.text(0)?).into())),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// `-`, `_` or a space.
    Connector,
    Punctuation,
    Capital,
    Letter,
    Number,
    Other,
}

impl Class {
    fn of(c: char) -> Self {
        static CLASSES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"([-_\s])|(\p{P})|(\p{Lu})|([\p{L}--\p{Han}])|(\p{N})"));
        let classes = [
            Self::Connector,
            Self::Punctuation,
            Self::Capital,
            Self::Letter,
            Self::Number,
        ];
        let mut buffer = [0; 4];
        let groups = CLASSES.captures(c.encode_utf8(&mut buffer));
        let position = groups.and_then(|it| it.iter().skip(1).position(|group| group.is_some()));
        position.map_or(Self::Other, |position| classes[position])
    }
}

/// Splits a text into words, each with the class of its first character.
fn words(text: &str) -> Vec<(Class, String)> {
    let characters: Vec<(Class, char)> = text.chars().map(|c| (Class::of(c), c)).collect();
    let mut words: Vec<(Class, String)> = Vec::new();
    for (position, &(class, c)) in characters.iter().enumerate() {
        let next = characters.get(position + 1).map(|(class, _)| *class);
        let continues = words
            .last()
            .is_some_and(|(word_class, _)| match (word_class, class) {
                (Class::Punctuation, Class::Connector) => !c.is_whitespace(),
                (Class::Capital, Class::Letter) => true,
                // In `HTTPServer`, the last capital starts the next word.
                (Class::Capital, Class::Capital) => {
                    characters[position - 1].0 == Class::Capital && next != Some(Class::Letter)
                }
                _ => *word_class == class,
            });
        match words.last_mut() {
            Some((_, word)) if continues => word.push(c),
            _ => words.push((class, c.to_string())),
        }
    }
    words
}

fn joined(text: &str, separator: char) -> String {
    use Class::{Connector, Letter, Number, Punctuation};

    let words = words(text);
    let class_at = |position: usize| words.get(position).map(|(class, _)| *class);
    let mut out = String::new();
    for (position, (class, word)) in words.iter().enumerate() {
        match class {
            Connector => out.extend(word.chars().map(|_| separator)),
            Class::Capital => out.extend(word.chars().map(lower)),
            _ => out += word,
        }
        let is_separated = match (*class, class_at(position + 1)) {
            (Connector | Punctuation, _) | (_, Some(Connector | Punctuation) | None) => false,
            (Number, Some(next)) => next != Letter,
            // A number belongs to the letters after it, unless it is within a word as in `a1b2c`.
            (_, Some(Number)) => {
                let follows_number = position > 0 && class_at(position - 1) == Some(Number);
                class_at(position + 2) == Some(Letter) && !(*class == Letter && follows_number)
            }
            _ => true,
        };
        out.extend(is_separated.then_some(separator));
    }
    out
}

/// It starts with a capital. Only the last connector between two words goes.
fn camel(text: &str) -> String {
    let is_connector = |c: char| Class::of(c) == Class::Connector;
    let mut out = String::new();
    let mut has_word = false;
    let mut starts_word = true;
    let mut is_in_capitals = false;
    for c in text.chars() {
        if is_connector(c) {
            out.push(c);
            starts_word = true;
            continue;
        }
        is_in_capitals = (starts_word || is_in_capitals) && Class::of(c) == Class::Capital;
        if starts_word && has_word {
            out.pop();
        }
        match (starts_word, is_in_capitals) {
            (true, _) => out.push(upper(c)),
            (false, true) => out.push(lower(c)),
            (false, false) => out.push(c),
        }
        (has_word, starts_word) = (true, false);
    }
    // Sprig repeats the last character of a text that has only connectors.
    out.extend(text.chars().next_back().filter(|_| !has_word));
    out
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// In Go, one character never becomes two, so `ß` stays.
fn upper(c: char) -> char {
    let mut upper = c.to_uppercase();
    upper.next().filter(|_| upper.next().is_none()).unwrap_or(c)
}
