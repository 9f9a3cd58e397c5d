//! An edge: which of two nodes is the later, and why.

use std::sync::Arc;

use super::ids::{EdgeId, NodeId};
use crate::declare::key::Key;
use crate::declare::written::Written;
use crate::finding::Span;
use crate::rules::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// In a later wave.
    After,
    /// In the same wave or a later one. A loop of these is one wave.
    NotBefore,
    /// In a later phase, which no wave changes.
    ByPhase,
}

impl Order {
    /// How many waves must lie between the ends, or `None` where phases already order them.
    pub fn gap(self) -> Option<i64> {
        match self {
            Self::After => Some(1),
            Self::NotBefore => Some(0),
            Self::ByPhase => None,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::After => "after",
            Self::NotBefore => "not before",
            Self::ByPhase => "in a later phase than",
        }
    }
}

/// The words in the user's files that an edge comes from.
#[derive(Debug)]
pub struct Origin {
    pub key: Key,
    pub text: String,
    pub span: Span,
}

impl Origin {
    pub fn of<T>(key: Key, written: &Written<T>) -> Arc<Self> {
        Arc::new(Self {
            key,
            text: written.text.clone(),
            span: written.span.clone(),
        })
    }
}

#[derive(Clone, Debug)]
pub enum Reason {
    /// One of the ends declares it.
    Declared(Arc<Origin>),
    /// Nobody declared this edge, but it holds like a declared one.
    Implied(Arc<Origin>),
    /// The later end waits for the earlier, which is a gate, or is a gate that waits for it.
    Gate(Arc<Origin>),
    Inferred(Arc<Rule>),
    /// The later end is a hub that stands for the earlier.
    Member,
}

impl Reason {
    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Declared(origin) | Self::Implied(origin) | Self::Gate(origin) => Some(origin),
            Self::Inferred(_) | Self::Member => None,
        }
    }

    pub fn rule(&self) -> Option<&Rule> {
        match self {
            Self::Inferred(rule) => Some(rule),
            _ => None,
        }
    }

    /// Ends the sentence "X is after Y, because …".
    pub fn because(&self) -> String {
        match self {
            Self::Implied(origin) if origin.key == Key::Last => {
                "it has no name and `Replace=true`".to_owned()
            }
            Self::Declared(origin) | Self::Implied(origin) | Self::Gate(origin) => {
                match origin.key {
                    Key::Last => "it is marked `last`".to_owned(),
                    key => format!("of `{key}: {}`", origin.text),
                }
            }
            Self::Inferred(rule) => rule.because.clone(),
            Self::Member => "it is one of a group".to_owned(),
        }
    }
}

/// An edge with its ends.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub id: EdgeId,
    pub earlier: NodeId,
    pub later: NodeId,
    pub order: Order,
    pub reason: &'a Reason,
}
