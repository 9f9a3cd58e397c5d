//! What a renderer did to the names that users wrote.

/// What Kustomize did to names, so that references written against a base still hold.
#[derive(Clone, Debug, Default)]
pub struct Renames {
    /// For each kustomization, the whole prefix and suffix that its objects end up with.
    pub affixes: Vec<(String, String)>,
    /// Each `namespace` that a kustomization sets.
    pub namespaces: Vec<String>,
}

impl Renames {
    pub(super) fn add_affixes(&mut self, prefix: &str, suffix: &str) {
        if prefix.is_empty() && suffix.is_empty() {
            return;
        }
        let affixes = (prefix.to_owned(), suffix.to_owned());
        if !self.affixes.contains(&affixes) {
            self.affixes.push(affixes);
        }
    }

    pub(super) fn add_namespace(&mut self, namespace: &str) {
        if !self.namespaces.iter().any(|known| known == namespace) {
            self.namespaces.push(namespace.to_owned());
        }
    }
}
