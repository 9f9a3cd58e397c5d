//! Go templates as Argo CD's ApplicationSet controller runs them: with its functions, most of
//! sprig's, and bounds on their cost.

pub mod budget;
pub mod functions;
mod go;
pub mod names;
mod renderer;
pub mod values;

pub use renderer::Renderer;
