//! A graph as a picture: that of one app's objects, or one of apps. Every format draws the same
//! `Picture`, and only the SVG needs a layout of our own. The exception is a graph of apps in a
//! browser, which is laid out there, by scripts that the page shares with the extension of Argo CD's UI.

mod app_details;
mod apps;
mod details;
mod diagram;
mod dot;
mod draft;
mod draw;
mod html;
mod labels;
mod layout;
mod legend;
mod mermaid;
mod ordering;
mod scripts;
mod shapes;
mod simplify;
mod svg;

pub use details::{Account, DiagramCause, FirstSync};
pub use diagram::{AppDiagram, DiagramEdge, DiagramNode};
pub use draw::{PictureFormat, draw_apps, draw_failure, draw_objects, too_many_boxes};
pub use html::Waves;
pub use labels::Prose;
pub use scripts::ui_extension;
pub use shapes::{EdgeStyle, Highlight, Mark, Tone};
