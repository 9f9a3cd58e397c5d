//! Finds a directory's kustomization, and reads its fields.

use std::path::{Path, PathBuf};

use crate::argocd::application::find_ignoring_case;
use crate::source::checkout::Checkout;
use crate::yaml::Value;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn find(directory: &Path, checkout: &Checkout) -> Option<PathBuf> {
    FILE_NAMES
        .iter()
        .map(|name| directory.join(name))
        .find(|file| checkout.absolute(file).is_file())
}

/// The texts in these fields, but for empty ones.
pub fn texts<'a>(kustomization: Value<'a>, fields: &[&str]) -> Vec<&'a str> {
    fields
        .iter()
        .flat_map(|field| find_ignoring_case(kustomization, field))
        .filter_map(Value::text)
        .filter(|text| !text.is_empty())
        .collect()
}
