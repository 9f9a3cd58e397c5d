//! From a graph to the text of its picture.

use super::details::Details;
use super::diagram::AppDiagram;
use super::shapes::Picture;
use super::{app_details, apps, dot, html, mermaid, svg};
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::limits;
use crate::render::SourceMap;
use crate::waves::Outcome;

const OBJECTS_TITLE: &str = "Sync graph";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum PictureFormat {
    Dot,
    Mermaid,
    Svg,
    Html,
}

impl PictureFormat {
    /// `None` for the page, which takes more than a picture.
    fn writer(self) -> Option<fn(&Picture) -> String> {
        match self {
            Self::Dot => Some(dot::write),
            Self::Mermaid => Some(mermaid::write),
            Self::Svg => Some(svg::write),
            Self::Html => None,
        }
    }
}

/// The objects of one app. With a focus, which must be sorted, only those objects, what they wait
/// for, and what waits for them.
pub fn draw_objects(
    outcome: &Outcome,
    sources: &SourceMap,
    focus: &[ItemId],
    format: PictureFormat,
) -> String {
    let picture = Picture::of(outcome, focus);
    match format.writer() {
        Some(write) => write(&picture),
        None => {
            let details = Details::of_objects(outcome, Some(sources), &picture);
            html::write(OBJECTS_TITLE, &svg::write(&picture), &details, &[])
        }
    }
}

/// The focus holds indices of `graph.nodes`.
pub fn draw_apps(graph: &AppDiagram, focus: &[usize], format: PictureFormat) -> String {
    match format.writer() {
        Some(write) => write(&apps::picture(graph, focus)),
        None => {
            let (details, waves) = app_details::details(graph, focus);
            html::write(&graph.title, "", &details, &waves)
        }
    }
}

/// The error for a page that would pass [`limits::PAGE_BOXES`].
pub fn too_many_boxes() -> Finding {
    let limit = limits::PAGE_BOXES;
    let message = format!("the page would have more than the limit of {limit} apps and objects");
    Finding::error(Code::Limit, message)
}

/// What stands for a picture where errors leave nothing to draw. Only a page can show them.
pub fn draw_failure(findings: &[Finding], format: PictureFormat) -> String {
    if format != PictureFormat::Html {
        return String::new();
    }
    let picture = Picture::empty("Nothing to draw: the input has errors");
    let details = Details::of_picture(&picture, findings);
    html::write(OBJECTS_TITLE, &svg::write(&picture), &details, &[])
}
