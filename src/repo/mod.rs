//! All the apps of a repository: the needs and the order of one app, one level up.
//!
//! `walk` finds and renders the apps, and keeps the `contents` of each. `needs` matches what one
//! lacks against the others, `order` works out what makes an app wait, and `findings` says what is
//! wrong with that.

mod contents;
mod findings;
mod needs;
mod order;
mod pipeline;
mod tree;
mod walk;

pub use contents::{ObjectId, ObjectSummary};
pub use findings::{AppFinding, NAMES_SHOWN, Reach, admit, by_version, how_to_cut, merge, names};
pub use needs::{
    UnmetNeed, Unserved, finalizer_needs, has_rendered_file, lost as lost_needs, unserved_versions,
    usual_namespace,
};
pub use order::Estimate;
pub use pipeline::{AllApps, load};
pub use tree::{
    AppDefinition, AppId, AppNeed, ByApp, Environment, Held, Part, Render, RenderId, RepoApp,
    Search, Tree, deletes_in_reverse,
};
pub use walk::{
    Candidates, Compared, Observer, Query, Request, Reuse, Roots, of_one_app, pick_environment,
    read_declarations, read_roots, root_repositories, walk,
};
