//! The words and colours of a picture, which are the same in every format.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::shapes::{
    Arrow, ArrowKind, Column, EdgeStyle, Form, Highlight, Mark, Picture, Shape, Subject, Tone,
};
use crate::finding::words;
use crate::view::text::printable;

/// Characters of a name beyond which its middle is left out.
const MAX_NAME_LENGTH: usize = 40;
/// What is kept of each end of a long name whose middle tells it from another.
const END_LENGTH: usize = 10;
/// How many apps a pile lists by name.
const MAX_ROWS: usize = 24;

/// A line of a shape below its title and subtitle.
#[derive(Clone)]
pub enum Line<'a> {
    Mark(String, Tone),
    /// One app of a pile.
    Row(&'a str),
    Footnote(String),
}

impl Line<'_> {
    pub fn text(&self) -> &str {
        match self {
            Self::Mark(text, _) | Self::Footnote(text) => text,
            Self::Row(text) => text,
        }
    }
}

/// Names the piles, and shortens long names so that no two become the same.
pub fn assign(picture: &mut Picture) {
    let lists_members = picture.subject == Subject::Apps;
    for shape in &mut picture.shapes {
        if shape.form != Form::Pile {
            continue;
        }
        shape.name = words::count(shape.members.len(), picture.subject.noun());
        shape.members.sort_by(|a, b| a.title.cmp(&b.title));
        if lists_members {
            let listed = shape.members.iter().take(MAX_ROWS);
            shape.rows = listed.map(|member| member.title.clone()).collect();
        }
    }
    let mut names: Vec<&mut String> = Vec::new();
    for shape in &mut picture.shapes {
        names.push(&mut shape.name);
        names.extend(&mut shape.rows);
    }
    let short_names = shorten_apart(names.iter().map(|name| name.as_str()));
    for name in names {
        *name = short_names[name.as_str()].clone();
    }
}

/// The short form of each name.
fn shorten_apart<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
    let mut groups: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for name in names {
        let short = shorten(name, MAX_NAME_LENGTH);
        groups.entry(short).or_default().insert(name);
    }
    let mut short_names = HashMap::new();
    for (short, group) in groups {
        let spelt: Vec<Vec<char>> = group
            .iter()
            .map(|name| printable(name).chars().collect())
            .collect();
        if group.len() == 1 {
            short_names.extend(group.first().map(|&name| (name.to_owned(), short)));
            continue;
        }
        let same_start = shared_length(&spelt, |name, at| name[at]);
        let same_end = shared_length(&spelt, |name, at| name[name.len() - 1 - at]);
        for (name, mut chars) in group.into_iter().zip(spelt) {
            // The start and the end that all share may overlap in the shortest.
            let same_end = same_end.min(chars.len() - same_start);
            let end_start = chars.len() - same_end;
            leave_out_middle(&mut chars, end_start, same_end);
            leave_out_middle(&mut chars, 0, same_start);
            short_names.insert(name.to_owned(), String::from_iter(chars));
        }
    }
    short_names
}

/// For how many positions all the names have the same character.
fn shared_length(names: &[Vec<char>], char_at: impl Fn(&[char], usize) -> char) -> usize {
    let shortest = names.iter().map(Vec::len).min().unwrap_or(0);
    let is_shared = |&at: &usize| {
        let first = char_at(&names[0], at);
        names.iter().all(|name| char_at(name, at) == first)
    };
    (0..shortest).take_while(is_shared).count()
}

fn leave_out_middle(chars: &mut Vec<char>, start: usize, length: usize) {
    if length > 2 * END_LENGTH + 1 {
        chars.splice(start + END_LENGTH..start + length - END_LENGTH, ['…']);
    }
}

/// `Sync wave 2 · 30 s`
pub fn column_heading(column: &Column) -> String {
    match column.seconds {
        Some(seconds) => format!("{} · {seconds} s", column.title),
        None => column.title.clone(),
    }
}

/// The second line of a shape: its kind, its time, and in a word what its colour says.
pub fn shape_subtitle(shape: &Shape) -> String {
    let mut parts = vec![shorten(&shape.kind, MAX_NAME_LENGTH)];
    let times = || shape.members.iter().map(|member| member.seconds);
    match times().max() {
        None | Some(0) => {}
        Some(longest) if times().all(|time| time == longest) => parts.push(format!("{longest} s")),
        Some(longest) => parts.push(format!("up to {longest} s")),
    }
    match shape.highlight {
        Highlight::None => {}
        Highlight::CriticalPath => parts.push("critical".to_owned()),
        Highlight::Cycle => parts.push("cycle".to_owned()),
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" · ")
}

pub fn further_lines(shape: &Shape) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    if let Some(mark) = &shape.mark {
        let words = shorten(&mark_words(mark), MAX_NAME_LENGTH);
        lines.push(Line::Mark(words, mark.tone));
    }
    lines.extend(shape.rows.iter().map(|row| Line::Row(row)));
    if !shape.rows.is_empty() && shape.members.len() > shape.rows.len() {
        let more = shape.members.len() - shape.rows.len();
        lines.push(Line::Footnote(format!("and {more} more")));
    }
    if shape.arrows_left_out > 0 {
        let arrows = words::count(shape.arrows_left_out, "arrow");
        lines.push(Line::Footnote(format!("→ {arrows} not drawn")));
    }
    lines
}

/// All the lines of a shape, for a format that sets them alike.
pub fn shape_lines(shape: &Shape) -> Vec<String> {
    let mut lines = vec![shape.name.clone(), shape_subtitle(shape)];
    for line in further_lines(shape) {
        lines.push(line.text().to_owned());
    }
    lines
}

pub fn mark_words(mark: &Mark) -> String {
    let sign = match mark.tone {
        Tone::Good => '✓',
        Tone::Waiting => '…',
        Tone::Bad => '✕',
        Tone::Unknown => '?',
    };
    format!("{sign} {}", printable(&mark.text))
}

/// `after, because of …`
pub fn arrow_tooltip(arrow: &Arrow) -> String {
    let reasons = arrow.reasons.words();
    let words = match arrow.kind {
        ArrowKind::App(_) if reasons.is_empty() => arrow.kind.name().to_owned(),
        ArrowKind::App(_) => format!("{}: {reasons}", arrow.kind.name()),
        _ if arrow.is_mutual => format!("in the same wave, because {reasons}"),
        _ if arrow.waits => format!("after, because {reasons}"),
        _ => format!("not before, because {reasons}"),
    };
    Prose::of(&words).with_quotes()
}

/// What the lines between apps mean, for a format that draws no legend. It may be empty.
pub fn legend_in_words(picture: &Picture) -> Vec<String> {
    let kinds: BTreeSet<ArrowKind> = picture.arrows.iter().map(|arrow| arrow.kind).collect();
    let mut entries = Vec::new();
    for kind in kinds {
        let shade = match kind {
            ArrowKind::App(EdgeStyle::Updates) => "purple ",
            ArrowKind::App(EdgeStyle::Soft) => "pale ",
            ArrowKind::App(_) => "",
            _ => continue,
        };
        entries.push(format!("{shade}{}: {}", kind.line().name(), kind.name()));
    }
    entries
}

/// Puts an ellipsis in place of the middle of a text that is too long.
pub fn shorten(text: &str, max_length: usize) -> String {
    let mut chars: Vec<char> = printable(text).chars().collect();
    if chars.len() > max_length {
        let middle = max_length / 2..chars.len() + 1 - max_length / 2;
        chars.splice(middle, ['…']);
    }
    String::from_iter(chars)
}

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

    /// The code stays as it is, whatever backticks it has.
    pub fn with_code(text: &str, code: &str) -> Self {
        let mut prose = Self::of(text);
        prose.0.extend([printable(code), String::new()]);
        prose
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

const AMBER: &str = "#d97706";
const RED: &str = "#dc2626";
const VIOLET: &str = "#7c3aed";
const MAGENTA: &str = "#c026d3";
const TEAL: &str = "#0e7490";
const DARK_GREY: &str = "#526175";
const GREY: &str = "#8fa3bd";
const LIGHT_GREY: &str = "#b4c0d0";

pub fn arrow_colour(kind: ArrowKind, highlight: Highlight) -> &'static str {
    match (highlight, kind) {
        (Highlight::CriticalPath, _) => AMBER,
        (Highlight::Cycle, _) => RED,
        (Highlight::None, ArrowKind::Declared) => DARK_GREY,
        (Highlight::None, ArrowKind::Gate) => VIOLET,
        (Highlight::None, ArrowKind::Inferred) => GREY,
        (Highlight::None, ArrowKind::App(style)) => match style {
            EdgeStyle::Reversed => MAGENTA,
            EdgeStyle::Firm => DARK_GREY,
            EdgeStyle::Creates | EdgeStyle::FirstSync => GREY,
            EdgeStyle::Updates => VIOLET,
            EdgeStyle::NotHeld => TEAL,
            EdgeStyle::Soft => LIGHT_GREY,
        },
    }
}

/// Dark enough for text.
pub fn tone_colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "#15803d",
        Tone::Waiting => "#a16207",
        Tone::Bad => "#b91c1c",
        Tone::Unknown => DARK_GREY,
    }
}

pub fn outline_colour(shape: &Shape) -> &'static str {
    match shape.highlight {
        Highlight::CriticalPath => AMBER,
        Highlight::Cycle => RED,
        Highlight::None if shape.form == Form::Gate => VIOLET,
        Highlight::None => match &shape.mark {
            Some(mark) => tone_colour(mark.tone),
            None => LIGHT_GREY,
        },
    }
}

pub fn fill_colour(highlight: Highlight) -> &'static str {
    match highlight {
        Highlight::None => "#ffffff",
        Highlight::CriticalPath => "#fff7e6",
        Highlight::Cycle => "#fef2f2",
    }
}

/// The class by which a style sheet finds what is highlighted, in SVG and in Mermaid.
pub fn highlight_class(highlight: Highlight) -> Option<&'static str> {
    match highlight {
        Highlight::None => None,
        Highlight::CriticalPath => Some("critical"),
        Highlight::Cycle => Some("loop"),
    }
}
