//! What a renderer did to the names that users wrote.

/// What Kustomize did to names, so that references written against a base still hold.
#[derive(Clone, Debug, Default)]
pub struct Renames {
    /// For each kustomization, the whole prefix and suffix that its objects end up with.
    pub affixes: Vec<(String, String)>,
    /// Each `namespace` that a kustomization sets.
    pub namespaces: Vec<String>,
}
