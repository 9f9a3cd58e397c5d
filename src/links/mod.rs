//! Which Applications the controller makes wait for which, by the plugin's own references, graph
//! and messages. `apps` asks it of a repository, and `cluster` of a cluster.

mod declared;
mod inferred;
mod key;
mod profile;
mod scope;
mod stubs;

pub use key::AppKey;
#[cfg(feature = "cluster")]
pub use profile::wanted_resources;
pub use profile::{Linkable, Profile, is_automated};
#[cfg(feature = "cluster")]
pub use scope::Member;
pub use scope::Scope;
