//! What each app needs of the others: by the rules that order objects, and by what it declares.

mod declared;
mod files;
mod finalizers;
mod gates;
mod index;
mod inferred;
mod lookup;
mod unmet;

pub use declared::{Declared, Terms, read as declared};
pub use files::{has_rendered_file, usual_namespace};
pub use finalizers::of_deleted as finalizer_needs;
pub use gates::demands as of_gates;
pub use index::{ClusterIndex, Index};
pub use inferred::demands as inferred;
pub use unmet::{UnmetNeed, Unserved, in_other_clusters, lost, unserved_versions};
