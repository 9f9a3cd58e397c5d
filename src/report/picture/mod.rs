//! The graph as a picture. Every format draws the same [`Picture`]; only the SVG needs a layout of our own.

pub mod dot;
pub mod html;
mod lanes;
mod layout;
mod marks;
pub mod mermaid;
mod simplify;
mod sketch;
mod slots;
pub mod svg;

use std::ops::Range;

use super::{View, plain};
use crate::app::Id;
use crate::pipeline::Outcome;

/// Characters of a name beyond which its middle is left out.
const LONGEST_NAME: usize = 40;

pub struct Picture {
    /// The figures of the plan, or why there is none.
    caption: String,
    columns: Vec<Column>,
    /// In an order in which arrows run forward, unless they close a loop.
    shapes: Vec<Shape>,
    arrows: Vec<Arrow>,
}

/// A wave, or a whole phase where there is no plan.
struct Column {
    title: String,
    time: String,
    /// A column is several shapes wide if arrows run within it, or if it is crowded.
    lanes: Range<usize>,
}

#[derive(Clone)]
struct Shape {
    form: Form,
    column: usize,
    lane: usize,
    name: String,
    kind: String,
    /// In seconds.
    takes: u64,
    /// The objects that it stands for, by their labels.
    objects: Vec<String>,
    why: String,
    mark: Mark,
    is_focus: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Object,
    Gate,
    /// Objects of one kind that have the same arrows.
    Pile,
    /// Where the arrows from the many matches of a selector meet.
    Hub,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Mark {
    None,
    Critical,
    Loop,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stroke {
    Declared,
    Gate,
    Inferred,
}

/// From the earlier shape to the later.
#[derive(Clone)]
struct Arrow {
    from: usize,
    to: usize,
    stroke: Stroke,
    /// The later end waits for the earlier to be healthy. Otherwise it is only not before it.
    waits: bool,
    /// It also runs the other way, so the two share a wave.
    is_mutual: bool,
    mark: Mark,
    /// Ends a sentence: "because of `depends-on: db`".
    because: String,
}

impl Picture {
    /// With a focus, only those objects, what they wait for, and what waits for them.
    pub fn of(outcome: &Outcome, focus: &[Id]) -> Self {
        let mut picture = sketch::draw(outcome, View::of(outcome).as_ref(), focus);
        simplify::run(&mut picture);
        lanes::assign(&mut picture);
        picture.arrows.sort_by_key(|arrow| {
            (
                arrow.mark,
                arrow.stroke == Stroke::Declared,
                arrow.from,
                arrow.to,
            )
        });
        picture
    }

    /// The shapes of each lane.
    fn lanes(&self) -> Vec<Vec<usize>> {
        let mut lanes = vec![Vec::new(); self.columns.last().map_or(0, |column| column.lanes.end)];
        self.shapes
            .iter()
            .enumerate()
            .for_each(|(at, shape)| lanes[shape.lane].push(at));
        let key = |&at: &usize| (&self.shapes[at].kind, &self.shapes[at].name);
        lanes.iter_mut().for_each(|lane| lane.sort_by_key(key));
        lanes
    }
}

impl Column {
    fn heading(&self) -> String {
        if self.time.is_empty() {
            self.title.clone()
        } else {
            format!("{} · {}", self.title, self.time)
        }
    }
}

impl Shape {
    /// The name, and beneath it the kind and the time.
    fn lines(&self) -> [String; 2] {
        let time = if self.takes > 0 {
            format!(" · {} s", self.takes)
        } else {
            String::new()
        };
        [
            shorten(&self.name, LONGEST_NAME),
            shorten(&self.kind, LONGEST_NAME) + &time,
        ]
    }

    fn outline(&self) -> &'static str {
        self.mark.colour().unwrap_or(if self.form == Form::Gate {
            colour(Stroke::Gate, Mark::None)
        } else {
            "#b4c0d0"
        })
    }
}

impl Arrow {
    /// Whether nobody wrote it, and nothing waits because of it.
    fn is_minor(&self) -> bool {
        self.stroke == Stroke::Inferred && !self.waits && self.mark == Mark::None
    }

    /// `after, because of …`
    fn words(&self) -> String {
        let order = match self {
            Self {
                is_mutual: true, ..
            } => "in the same wave",
            Self { waits: true, .. } => "after",
            _ => "not before",
        };
        format!("{order}, because {}", self.because)
    }
}

impl Stroke {
    fn name(self) -> &'static str {
        ["declared", "gate", "inferred"][self as usize]
    }
}

impl Mark {
    fn name(self) -> &'static str {
        ["", "critical", "loop"][self as usize]
    }

    fn colour(self) -> Option<&'static str> {
        [None, Some("#d97706"), Some("#dc2626")][self as usize]
    }

    fn fill(self) -> &'static str {
        ["#ffffff", "#fff7e6", "#fef2f2"][self as usize]
    }
}

/// The colour of an arrow, in every format.
fn colour(stroke: Stroke, mark: Mark) -> &'static str {
    mark.colour()
        .unwrap_or(["#526175", "#7c3aed", "#8fa3bd"][stroke as usize])
}

fn shorten(text: &str, longest: usize) -> String {
    let mut letters: Vec<char> = plain(text).chars().collect();
    if letters.len() > longest {
        letters.splice(longest / 2..letters.len() + 1 - longest / 2, ['…']);
    }
    String::from_iter(letters)
}
