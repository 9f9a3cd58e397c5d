//! The walks of `migrate --all-apps`: of the files as they are, and of a copy with the edits.

use std::path::PathBuf;

use super::run::{Run, WalkOptions};
use crate::diff::NewSide;
use crate::finding::Finding;
use crate::limits;
use crate::migrate::apps::{Job, Migration};
use crate::migrate::{self, EditedCopy};
use crate::repo::{self, Compared};

pub fn migrate(run: &Run) -> Result<Migration, Vec<Finding>> {
    let load = |run: &Run, new_side: Option<&NewSide>| {
        repo::load(run.walk(WalkOptions {
            compared: Compared::Input,
            most_apps: Some(limits::MIGRATED_OBJECTS),
            new_side,
            ..WalkOptions::default()
        }))
    };
    let request = &run.request;
    let checkouts: Vec<PathBuf> = run.checkouts.iter().map(|(_, top)| top.clone()).collect();
    let job = Job {
        root: request,
        checkouts: &checkouts,
        load_copy: &|mirror, known| load(&in_mirror(run, mirror), Some(known)),
    };
    migrate::apps::migrate(job, load(run, None))
}

fn in_mirror(run: &Run, mirror: &EditedCopy) -> Run {
    let mut copy = run.clone();
    copy.request = migrate::in_copy(&run.request, mirror);
    for file in &mut copy.cluster_files {
        *file = run.request.checkout.real(file);
    }
    for (_, top) in &mut copy.checkouts {
        // A checkout that no app reads has no copy.
        if mirror.copy_of(top).exists() {
            *top = mirror.copy_of(top);
        }
    }
    copy
}
