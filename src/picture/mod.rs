//! A graph as a picture: that of one app's objects, or one of apps. Every format draws the same
//! `Picture`; only the SVG needs a layout of our own.

mod apps;
mod details;
mod dot;
mod draft;
mod draw;
mod html;
mod labels;
mod layout;
mod mermaid;
mod ordering;
mod shapes;
mod simplify;
mod svg;

pub use apps::{AppDiagram, DiagramEdge, DiagramNode};
pub use draw::{PictureFormat, draw_apps, draw_failure, draw_objects, too_many_boxes};
pub use html::Waves;
pub use shapes::{EdgeStyle, Highlight, Mark, Tone};
