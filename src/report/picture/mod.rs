//! The graph as a picture. Every format draws the same [`Picture`]; only the SVG needs a layout of
//! our own.

pub mod dot;
pub mod html;
pub mod mermaid;
pub mod svg;

mod build;
mod columns;
mod draft;
mod highlights;
mod labels;
mod lanes;
mod layout;
mod model;
mod ordering;
mod palette;
mod placement;
mod simplify;
mod vertex;

pub use model::Picture;
