//! Tells which renderer a directory is for.

use super::kustomize;
use crate::finding::{Code, Fallible, Finding, words};
use crate::settings::app::{Directory, Helm, Kustomize};
use crate::settings::{OperatorSettings, SourceSettings};

#[derive(Clone, Copy)]
pub enum SourceKind {
    Helm,
    Kustomize,
    Directory,
}

impl SourceKind {
    pub const ALL: [Self; 3] = [Self::Helm, Self::Kustomize, Self::Directory];

    /// The key of its settings, in an Application's source and in the settings file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::Kustomize => "kustomize",
            Self::Directory => "directory",
        }
    }

    /// The renderers that the names in a directory call for, best first.
    pub fn of_files(names: &[String]) -> Vec<Self> {
        let mut kinds = Vec::new();
        if names
            .iter()
            .any(|name| kustomize::FILE_NAMES.contains(&name.as_str()))
        {
            kinds.push(Self::Kustomize);
        }
        if names.iter().any(|name| name.ends_with("Chart.yaml")) {
            kinds.push(Self::Helm);
        }
        kinds
    }

    pub fn is_enabled(self, operator: &OperatorSettings) -> bool {
        match self {
            Self::Helm => operator.helm_enabled,
            Self::Kustomize => operator.kustomize_enabled,
            Self::Directory => true,
        }
    }

    pub fn of_settings(settings: &SourceSettings) -> Fallible<Option<Self>> {
        let mut kinds = Self::ALL.to_vec();
        kinds.retain(|kind| kind.is_configured(settings));
        if kinds.len() > 1 {
            let keys = kinds.iter().map(|kind| format!("`{}`", kind.key()));
            let message = format!("there are settings for {}", words::some_of(keys, 3));
            let help =
                "a source is Helm, Kustomize or a directory; keep the settings of only one of them";
            return Err(Finding::error(Code::BadSetting, message).help(help).into());
        }
        Ok(kinds.pop())
    }

    /// Whether the settings ask for this renderer. As in Argo CD, a block that holds only defaults
    /// doesn't.
    fn is_configured(self, settings: &SourceSettings) -> bool {
        match self {
            Self::Helm => settings.helm != Helm::default(),
            Self::Kustomize => settings.kustomize != Kustomize::default(),
            Self::Directory => settings.directory != Directory::default(),
        }
    }
}
