//! From a graph to the text of its picture.

use super::apps::{self, AppDiagram};
use super::details::Details;
use super::shapes::Picture;
use super::{dot, html, mermaid, svg};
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

/// The objects of one app. With a focus, which must be sorted, only those objects, what they wait
/// for, and what waits for them.
pub fn draw_objects(
    outcome: &Outcome,
    sources: &SourceMap,
    focus: &[ItemId],
    format: PictureFormat,
) -> String {
    let picture = Picture::of(outcome, focus);
    write(&picture, format, || {
        let details = Details::of_objects(outcome, Some(sources), &picture);
        html::write(OBJECTS_TITLE, &picture, &details, &[])
    })
}

/// Apps, in columns by the longest path to each. The focus holds indices of `graph.nodes`.
pub fn draw_apps(graph: &AppDiagram, focus: &[usize], format: PictureFormat) -> String {
    let picture = apps::picture(graph, focus);
    write(&picture, format, || {
        let (details, waves) = apps::details(graph, &picture);
        html::write(&graph.title, &picture, &details, &waves)
    })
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
    let details = Details::new(&picture, findings);
    html::write(OBJECTS_TITLE, &picture, &details, &[])
}

fn write(picture: &Picture, format: PictureFormat, page: impl FnOnce() -> String) -> String {
    match format {
        PictureFormat::Dot => dot::write(picture),
        PictureFormat::Mermaid => mermaid::write(picture),
        PictureFormat::Svg => svg::write(picture),
        PictureFormat::Html => page(),
    }
}
