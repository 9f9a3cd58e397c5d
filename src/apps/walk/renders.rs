//! Renders apps side by side, and each distinct source once.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::render::{Given, finish};
use super::request::Request;
use crate::apps::tree::{AppDefinition, Render, RenderId};
use crate::argocd::application::ApplicationManifest;
use crate::finding::{Code, Finding};
use crate::source::{self, Overrides, RenderedApplication};

/// What one render is for.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub spec: &'a AppDefinition,
    /// Whether the app is a root. The user's flags apply only to roots.
    pub is_root: bool,
}

pub struct Renders<'a> {
    request: Request<'a>,
    by_key: HashMap<String, Arc<Render>>,
    count: AtomicUsize,
}

impl<'a> Renders<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self {
            request,
            by_key: HashMap::new(),
            count: AtomicUsize::new(0),
        }
    }

    /// Renders the root, if the user gave it as paths.
    pub fn of_paths(&self, given: Given) -> Arc<Render> {
        let request = &self.request;
        request.observer.queued(1);
        let rendered = source::render_paths(
            request.checkout,
            request.source,
            request.repositories,
            request.operator,
        );
        Arc::new(finish(self.next_ids(1), rendered, given, request))
    }

    /// Renders apps side by side, and returns one render for each job.
    pub fn of(&mut self, jobs: &[Job]) -> Vec<Arc<Render>> {
        let known: Vec<_> = jobs
            .iter()
            .map(|job| self.request.observer.known_render(job.spec))
            .collect();
        // Working out a key may take a fetch, so the keys are made side by side too.
        let keys: Vec<String> = (jobs, &known)
            .into_par_iter()
            .map(|(job, known)| {
                if known.is_some() {
                    String::new()
                } else {
                    self.key(job)
                }
            })
            .collect();

        let mut first_with_key: HashMap<&String, usize> = HashMap::new();
        let mut new = Vec::new();
        for (position, key) in keys.iter().enumerate() {
            let is_open = known[position].is_none() && !self.by_key.contains_key(key);
            if is_open && *first_with_key.entry(key).or_insert(position) == position {
                new.push(position);
            }
        }
        self.request.observer.queued(new.len());
        let first_id = self.next_ids(new.len());
        let rendered: Vec<Render> = new
            .par_iter()
            .enumerate()
            .with_max_len(1)
            .map(|(offset, &position)| self.render(first_id + offset, &jobs[position]))
            .collect();
        for (&position, render) in new.iter().zip(rendered) {
            self.by_key.insert(keys[position].clone(), Arc::new(render));
        }

        let by_key = |key: &String| Arc::clone(&self.by_key[key]);
        let renders = known.into_iter().zip(&keys);
        renders
            .map(|(known, key)| known.unwrap_or_else(|| by_key(key)))
            .collect()
    }

    fn next_ids(&self, count: usize) -> RenderId {
        RenderId::new(self.count.fetch_add(count, Ordering::Relaxed))
    }

    fn key(&self, job: &Job) -> String {
        let key = match ApplicationManifest::read(job.spec.object.root()) {
            Ok(application) => source::render_key(&application, self.request.repositories),
            Err(_) => job.spec.key().to_string(),
        };
        format!("{} {key}", job.is_root)
    }

    fn render(&self, id: RenderId, job: &Job) -> Render {
        let request = &self.request;
        let no_overrides = Overrides::default();
        let overrides = if job.is_root {
            &request.source.overrides
        } else {
            &no_overrides
        };
        let rendered = match ApplicationManifest::read(job.spec.object.root()) {
            Ok(application) => source::render_application(
                &application,
                request.repositories,
                request.operator,
                &request.source.environment,
                overrides,
            ),
            Err(error) => {
                let finding = Finding::error(Code::BadSetting, error.to_string()).at(error.span);
                RenderedApplication::failed(finding.help("give it a `metadata.name`"))
            }
        };
        finish(id, rendered, Given::AsApplication, request)
    }
}
