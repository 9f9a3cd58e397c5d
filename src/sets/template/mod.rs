//! Fills parameters into strings, in either of Argo CD's two styles.

mod go;
mod plain;
mod renderer;
mod rewrite;
mod runtime;

pub use renderer::Renderer;
