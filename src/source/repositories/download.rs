//! Fetches a file of manifests that a kustomization names by its URL.
//!
//! Kustomize does the download, so proxies and certificates work as they do in its builds.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::error::Cause;
use crate::source::yaml;
use crate::system::cache::{Cache, digest};
use crate::system::program::{self, Limits};

pub fn fetch(url: &str, cache: &Cache) -> Result<PathBuf, Cause> {
    let work = cache.work_directory()?;
    let kustomization = json!({"resources": [url], "sortOptions": {"order": "fifo"}});
    fs::write(
        work.path().join("kustomization.yaml"),
        yaml::write(&kustomization),
    )?;
    let mut build = program::command("kustomize");
    build
        .current_dir(work.path())
        .args(["build", "."])
        // If Kustomize finds no file at the URL, it would try to clone it.
        .env("GIT_ALLOW_PROTOCOL", "none");
    let output = program::run(&mut build, Limits::DOWNLOAD).map_err(|error| {
        let cause = Cause::from(error);
        // Kustomize's message may quote the file.
        if cause.to_string().contains("accumulating resources") {
            return Cause::Failed("Kustomize finds no manifests there".to_owned());
        }
        cause
    })?;
    let manifests = output.stdout;
    let file = work.path().join("manifests.yaml");
    fs::write(&file, &manifests)?;
    Ok(cache.keep(&digest(&[manifests]), &file)?)
}
