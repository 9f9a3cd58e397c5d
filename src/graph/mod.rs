//! What must come before what, and the waves that follow from it.
//!
//! The graph orders items, of which it knows only the phases and the hand-written wave. They may be
//! the objects of an app, or Applications.

pub mod admit;
pub mod cycle;
pub mod earliest;
pub mod fastest;
pub mod group;
mod store;

pub use store::{
    ByItem, ByNode, EdgeId, Graph, Item, ItemId, Link, NodeId, Order, Origin, Reason, Role,
};
