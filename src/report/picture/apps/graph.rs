//! What a caller says of its apps. All text is plain, but for backticks around code in notes and
//! reasons, and is escaped when it is drawn.

use crate::finding::Finding;
use crate::report::picture::model::{EdgeStyle, Highlight, Mark};
use crate::report::picture::waves::Waves;

#[derive(Default)]
pub struct AppDiagram {
    /// The title of the page.
    pub title: String,
    /// One line of figures above the picture.
    pub caption: String,
    pub nodes: Vec<DiagramNode>,
    /// The edges may form loops, and several may join the same two nodes.
    pub edges: Vec<DiagramEdge>,
    /// The findings, which only the HTML page shows.
    pub findings: Vec<Finding>,
}

#[derive(Default)]
pub struct DiagramNode {
    pub name: String,
    /// A second line, such as its set or cluster. Only apps with the same subtitle and mark share a
    /// pile.
    pub subtitle: String,
    pub seconds: Option<u64>,
    pub mark: Option<Mark>,
    /// Lines for the page's panel.
    pub notes: Vec<String>,
    /// What the page opens the app into.
    pub waves: Option<Waves>,
}

pub struct DiagramEdge {
    /// The index of the app that is needed.
    pub from: usize,
    /// The index of the app that needs it.
    pub to: usize,
    pub style: EdgeStyle,
    /// Its ends stand out with it.
    pub highlight: Highlight,
    /// Each is a line of its own.
    pub reasons: Vec<String>,
}
