//! An app as the provider of something.

use crate::apps::contents::ObjectId;
use crate::apps::tree::AppId;
use crate::k8s::kind::Kind;
use crate::k8s::kind_ref::KindRef;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Provider<'a> {
    pub app: AppId,
    pub by: Means<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Means<'a> {
    Object(ObjectId),
    /// A chart, or a remote base, that was not read.
    Chart(&'a str),
    /// The sync option `CreateNamespace`.
    CreatedNamespace(&'a str),
}

/// An object, or the product of one.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub provider: Provider<'a>,
    pub kind: &'a Kind,
    pub is_product: bool,
    /// It is filed as cluster-scoped only because nothing shows the scope of its kind.
    pub is_scope_guessed: bool,
}

pub type Providers<'a> = Vec<Provider<'a>>;

pub fn of_kind<'a>(all: &[Named<'a>], kind: &KindRef) -> Vec<Named<'a>> {
    let fits = |named: &&Named| kind.matches(&named.kind.group, &named.kind.kind);
    all.iter().filter(fits).copied().collect()
}

pub fn providers<'a>(named: &[Named<'a>]) -> Providers<'a> {
    named.iter().map(|named| named.provider).collect()
}

/// Those of the lowest rank.
pub fn best<Rank: Ord + Copy>(mut ranked: Vec<(Rank, Provider<'_>)>) -> Providers<'_> {
    let lowest = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.retain(|(rank, _)| Some(*rank) == lowest);
    ranked.into_iter().map(|(_, provider)| provider).collect()
}
