//! What has to outlast the deletion of an app or of a custom resource, so that it can be finalized.

use super::index::Index;
use super::inferred::projects;
use super::lookup::Lookup;
use crate::argocd::kinds::is_argocd;
use crate::repo::tree::{Part, Tree};
use crate::rules::may_have_finalizer;
use crate::waves::hazards::finalizers::FinalizerNeed;

/// The needs of the apps and objects that `is_deleted` picks.
pub fn of_deleted(tree: &Tree, is_deleted: impl Fn(Part) -> bool) -> Vec<FinalizerNeed<Part>> {
    let index = Index::new(tree);
    let finders = index.finders();
    let mut needs = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let part = |object| Part { app: id, object };
        let mut add = |object, finalizer| needs.push(FinalizerNeed { object, finalizer });
        if let Some(spec) = app.spec.as_ref().filter(|_| is_deleted(part(None))) {
            for project in projects(&index, spec).unwrap_or_default() {
                // A project's own finalizer keeps it until its last Application is gone.
                if project
                    .object()
                    .is_some_and(|it| !it.handling.has_finalizers)
                {
                    add(part(None), project.part());
                }
            }
        }
        let contents = app.contents();
        let lookup = Lookup::new(tree, &index, &finders, id);
        let mut own = vec![None; contents.objects.len()];
        for need in &contents.finalizer_needs {
            own[need.object.index()] = Some(part(Some(need.finalizer)));
        }
        for (object_id, object) in contents.objects.iter_enumerated() {
            let kind = &object.kind;
            if kind.is_custom()
                && !is_argocd(&kind.group, &kind.kind)
                && may_have_finalizer(&kind.group, object.handling)
                && is_deleted(part(Some(object_id)))
            {
                let operator = || lookup.operator(object_id).map(|it| it.part());
                if let Some(finalizer) = own[object_id.index()].or_else(operator) {
                    add(part(Some(object_id)), finalizer);
                }
            }
        }
    }
    needs
}
