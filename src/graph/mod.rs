//! What must come before what, and the waves that follow from it.
//!
//! The graph orders items, of which it knows only the phases and the hand-written wave. They may be
//! the objects of an app, or Applications.

pub mod admit;
pub mod cause;
pub mod components;
pub mod critical_path;
pub mod cycle;
pub mod earliest;
mod edge;
pub mod fastest;
pub mod group;
mod ids;
mod search;
mod store;

pub use edge::{Link, Order, Origin, Reason};
pub use ids::{ByItem, ByNode, EdgeId, ItemId, NodeId};
pub use store::{Graph, Item, Role};
