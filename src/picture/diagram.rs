//! A graph of apps, as a report hands it over to be drawn. All text is plain, but for backticks
//! around code in notes and reasons. Apps are named by their indices in `nodes`.

use super::details::{Account, DiagramCause, FirstSync};
use super::html::Waves;
use super::shapes::{EdgeStyle, Highlight, Mark};
use crate::finding::Finding;

#[derive(Default)]
pub struct AppDiagram {
    /// The title of the page.
    pub title: String,
    /// One line of figures above the picture.
    pub caption: String,
    pub nodes: Vec<DiagramNode>,
    /// The edges may form loops, and several may join the same two nodes.
    pub edges: Vec<DiagramEdge>,
    // Only the HTML page shows the rest.
    /// Each with the apps that it is about.
    pub findings: Vec<(Finding, Vec<usize>)>,
    pub causes: Vec<DiagramCause>,
    pub first_sync: Option<FirstSync>,
    /// The words on the apps' boxes, each with its meaning.
    pub glossary: &'static [(&'static str, &'static str)],
}

#[derive(Default)]
pub struct DiagramNode {
    pub name: String,
    /// A second line, such as its set or cluster. Only apps with the same subtitle and mark share a
    /// pile.
    pub subtitle: String,
    pub seconds: Option<u64>,
    pub mark: Option<Mark>,
    /// Its step in `plan`.
    pub step: Option<usize>,
    /// Lines for the page's panel.
    pub notes: Vec<String>,
    /// The causes that hold it up, each as it concerns this app.
    pub accounts: Vec<Account>,
    /// What the page opens the app into.
    pub waves: Option<Waves>,
}

pub struct DiagramEdge {
    /// The app that is needed.
    pub from: usize,
    /// The app that needs it.
    pub to: usize,
    pub style: EdgeStyle,
    /// Its ends stand out with it.
    pub highlight: Highlight,
    /// Each is a line of its own.
    pub reasons: Vec<String>,
}
