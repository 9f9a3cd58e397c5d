//! Holds `held` against a model that runs a first sync with one app broken, on seeded random trees.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::*;

struct Node {
    parent: usize,
    wave: i64,
    is_generated: bool,
    depends_on: Vec<usize>,
    /// The leaf whose ConfigMap it mounts.
    needs: Option<usize>,
}

/// The first is the root.
struct Model(Vec<Node>);

impl Model {
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut model = Self(Vec::new());
        for id in 0..14 {
            model.0.push(Node {
                parent: random.usize(..id.clamp(1, 4)),
                wave: random.i64(0..3),
                is_generated: random.u8(..3) == 0,
                depends_on: Vec::new(),
                needs: None,
            });
        }
        for id in 4..14 {
            model.0[id].needs = Some(random.usize(4..14)).filter(|&on| on != id);
            if random.bool() {
                model.0[id].depends_on.push(random.usize(4..14));
                if model.started(None).len() < 14 {
                    model.0[id].depends_on.clear();
                }
            }
        }
        model
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (1..self.0.len()).filter(move |&id| self.0[id].parent == parent)
    }

    fn dependencies(&self, id: usize) -> BTreeSet<usize> {
        let mut all = BTreeSet::new();
        let mut open = self.0[id].depends_on.clone();
        while let Some(next) = open.pop() {
            if all.insert(next) {
                open.extend(&self.0[next].depends_on);
            }
        }
        all
    }

    /// The apps that start to sync, if one never turns healthy.
    fn started(&self, broken: Option<usize>) -> BTreeSet<usize> {
        let (mut started, mut healthy) = (BTreeSet::from([0]), BTreeSet::new());
        for _ in 0..2 * self.0.len() {
            for (id, node) in self.0.iter().enumerate() {
                let is_over = |child: usize| self.0[child].is_generated || healthy.contains(&child);
                let mut earlier = self
                    .children(node.parent)
                    .filter(|&it| self.0[it].wave < node.wave);
                let is_created = started.contains(&node.parent) && earlier.all(is_over);
                if is_created && self.dependencies(id).is_subset(&healthy) {
                    started.insert(id);
                }
                if started.contains(&id) && broken != Some(id) && self.children(id).all(is_over) {
                    healthy.insert(id);
                }
            }
        }
        started
    }

    fn held(&self, id: usize, on: usize) -> &'static str {
        if self.dependencies(id).contains(&on) {
            "always"
        } else if !self.started(Some(on)).contains(&id) {
            "first-sync"
        } else if !self.started(Some(id)).contains(&on) {
            "reversed"
        } else {
            "no"
        }
    }

    fn manifest(&self, id: usize) -> Value {
        let node = &self.0[id];
        let mut annotations = json!({});
        if let Some(&on) = node.depends_on.first() {
            annotations[DEPENDS_ON] = name(on).into();
        }
        let manifest = if node.is_generated {
            set(&format!("set-{id}"), &[&name(id)])
                .with("spec.template.metadata.annotations", annotations)
        } else {
            app(&name(id)).with("metadata.annotations", annotations)
        };
        manifest.in_wave(node.wave)
    }
}

fn name(id: usize) -> String {
    if id == 0 {
        "root".to_owned()
    } else {
        format!("app-{id}")
    }
}

#[test]
fn held_is_what_a_sync_with_a_broken_app_shows() {
    let mut seen = BTreeSet::new();
    for seed in 0..30 {
        let model = Model::random(seed);
        let repo = Repo::new(&[]);
        let mut expected = BTreeSet::new();
        for (id, node) in model.0.iter().enumerate() {
            let mut objects: Vec<Value> = model
                .children(id)
                .map(|child| model.manifest(child))
                .collect();
            if objects.is_empty() {
                objects.push(config_map(&name(id)));
            }
            objects.extend(node.needs.map(|on| user_of(&name(id), &name(on))));
            repo.write(&name(id), &objects);
            for &on in node.needs.iter().chain(&node.depends_on) {
                seen.insert(model.held(id, on));
                expected.insert(format!(
                    "{} > {}: {}",
                    name(id),
                    name(on),
                    model.held(id, on)
                ));
            }
        }
        assert_eq!(repo.needs(), Vec::from_iter(expected), "seed {seed}");
    }
    assert_eq!(
        Vec::from_iter(seen),
        ["always", "first-sync", "no", "reversed"]
    );
}
