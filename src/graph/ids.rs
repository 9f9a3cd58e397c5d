//! The ids of what a graph holds.

use index_vec::IndexVec;

index_vec::define_index_type! {
    /// One of the things that are ordered.
    pub struct ItemId = u32;
}

index_vec::define_index_type! {
    /// An item or a hub. The items come first, in their own order.
    pub struct NodeId = u32;
}

index_vec::define_index_type! {
    pub struct EdgeId = u32;
}

pub type ByItem<T> = IndexVec<ItemId, T>;
pub type ByNode<T> = IndexVec<NodeId, T>;

impl ItemId {
    pub fn node(self) -> NodeId {
        NodeId::new(self.index())
    }
}
