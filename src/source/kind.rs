//! Tells which renderer a directory is for.

use super::kustomize;
use crate::finding::{Code, Fallible, Finding, words};
use crate::settings::SourceSettings;
use crate::settings::source::{Directory, Helm, Kustomize};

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

    /// By the names in the directory.
    pub fn of_files(names: &[String]) -> Self {
        if names
            .iter()
            .any(|name| kustomize::FILE_NAMES.contains(&name.as_str()))
        {
            return Self::Kustomize;
        }
        if names.iter().any(|name| name.ends_with("Chart.yaml")) {
            return Self::Helm;
        }
        Self::Directory
    }

    pub fn of_settings(settings: &SourceSettings) -> Fallible<Option<Self>> {
        let mut kinds = Self::ALL.to_vec();
        kinds.retain(|kind| kind.is_configured(settings));
        if kinds.len() > 1 {
            let keys = kinds.iter().map(|kind| format!("`{}`", kind.key()));
            let message = format!("there are settings for {}", words::some_of(keys, 3));
            let help = "a source is of one kind; keep that one's";
            return Err(Finding::error(Code::BadSetting, message).help(help).into());
        }
        Ok(kinds.pop())
    }

    /// As in Argo CD, a block that holds only defaults says nothing.
    fn is_configured(self, settings: &SourceSettings) -> bool {
        match self {
            Self::Helm => settings.helm != Helm::default(),
            Self::Kustomize => settings.kustomize != Kustomize::default(),
            Self::Directory => settings.directory != Directory::default(),
        }
    }
}
