//! The annotations that users write.

use std::fmt;

use strum::{EnumString, IntoStaticStr, VariantArray};

pub const PREFIX: &str = "argocd-dag/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Key {
    DependsOn,
    DependsOnLabels,
    SameWaveAs,
    Last,
    Phase,
    Id,
    Infer,
    WaitFor,
    InstallsCrds,
    RerunOn,
    Takes,
    Allow,
    InferApps,
    Hold,
    DeleteInOrder,
}

impl Key {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The key without its prefix.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether only the controller reads it, on an Application.
    pub fn is_for_controller(self) -> bool {
        matches!(self, Self::InferApps | Self::Hold | Self::DeleteInOrder)
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Help for a word that is no key. `prefix` is what keys start with where the word stands.
pub fn suggest(word: &str, prefix: &str) -> String {
    let word = word.trim_start_matches(PREFIX).to_lowercase();
    // The comparison takes quadratic time.
    let start = word.get(..64).unwrap_or(&word);
    let names: Vec<&str> = Key::ALL.iter().map(|key| key.name()).collect();
    let nearest = names
        .iter()
        .min_by_key(|name| strsim::osa_distance(start, name))
        .unwrap_or(&"");
    format!(
        "did you mean `{prefix}{nearest}`? The keys are {}",
        names.join(", ")
    )
}
