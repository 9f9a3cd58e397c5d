//! The notice that Argo CD's UI shows on an Application's page and tile.
//!
//! People write these annotations too. The API server records who wrote each field, and that tells
//! ours from theirs. A mark of our own would be stripped by an ApplicationSet that keeps the notice.

use crate::argocd::application::Application;

pub const CONTENT: &str = "notice.argocd.argoproj.io/content";
pub const ICON: &str = "notice.argocd.argoproj.io/icon";
/// The name under which the API server records our writes.
pub const FIELD_MANAGER: &str = "argocd-dag";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notice {
    pub content: Annotation,
    pub icon: Annotation,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Annotation {
    #[default]
    Absent,
    Ours(String),
    /// Someone else wrote it. Even an empty one may be in git, so that a parent would put it back.
    Theirs,
}

impl Notice {
    pub fn of(app: &Application) -> Self {
        let read = |key| match app.annotation(key) {
            // What we wrote could never be told from a person's, and so never be removed.
            _ if !app.has_managed_fields() => Annotation::Theirs,
            None => Annotation::Absent,
            Some(value) if app.is_annotation_managed_by(key, FIELD_MANAGER) => {
                Annotation::Ours(value.to_owned())
            }
            Some(_) => Annotation::Theirs,
        };
        Self {
            content: read(CONTENT),
            icon: read(ICON),
        }
    }
}

impl Annotation {
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Ours(_))
    }
}
