//! A graph as a picture: that of one app's objects, or one of apps. Every format draws the same
//! `Picture`; only the SVG needs a layout of our own.

mod apps;
mod build;
mod columns;
mod details;
mod dot;
mod draft;
mod draw;
mod highlights;
mod html;
mod labels;
mod lanes;
mod layout;
mod mermaid;
mod model;
mod ordering;
mod palette;
mod placement;
mod prose;
mod reasons;
mod simplify;
mod svg;
mod vertex;
mod waves;

pub use apps::{AppDiagram, DiagramEdge, DiagramNode};
pub use draw::{PictureFormat, draw_apps, draw_failure, draw_objects};
pub use model::{EdgeStyle, Highlight, Mark, Tone};
pub use waves::Waves;
