//! Renders all the sources of any Application, as far as they can be had.

mod key;
mod locate;
pub mod render;
#[cfg(test)]
mod tests;

pub use key::render_key;
pub use render::{Extent, RenderedApplication, render_application, skip_application};
