//! Which Applications depend on which, by the plugin's own references, graph and messages.

mod declared;
mod inferred;
mod scope;
mod scopes;
mod stubs;

pub use scope::{Member, Scope};
pub use scopes::Links;
