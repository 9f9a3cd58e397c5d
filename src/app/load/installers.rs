//! `installs-crds`: every object of such a kind depends on the installer, and waits for its CRD.

use crate::app::catalog::Catalog;
use crate::app::resource::Installer;
use crate::graph::ItemId;

pub fn assign(catalog: Catalog) -> Catalog {
    let mut found: Vec<(ItemId, Installer)> = Vec::new();
    for (installer, resource) in catalog.iter() {
        for crd in &resource.declared.installs_crds {
            let kinds = catalog
                .kinds
                .iter()
                .filter(|(_, kind)| crd.value.defines(kind));
            for &user in kinds.flat_map(|(kind, _)| catalog.index.of_kind(kind)) {
                if user != installer {
                    found.push((
                        user,
                        Installer {
                            id: installer,
                            crd: crd.clone(),
                        },
                    ));
                }
            }
        }
    }
    if found.is_empty() {
        return catalog;
    }
    catalog.revised(|resources| {
        for (user, installer) in found {
            resources[user].implied.installers.push(installer);
        }
    })
}
