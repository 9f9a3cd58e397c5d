//! Renders all the sources of any Application, as far as they can be had.

mod application;
mod key;
mod locate;
mod references;
mod source;
#[cfg(test)]
mod tests;

pub use self::application::{Extent, RenderedApplication, render_application};
pub use self::key::render_key;
