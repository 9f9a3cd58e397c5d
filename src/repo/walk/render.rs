//! Renders apps side by side, each distinct source once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use wildmatch::WildMatch;

use super::finish::{Given, finish};
use super::request::Request;
use crate::argocd::application::ApplicationManifest;
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Finding};
use crate::k8s::manifest::Object;
use crate::render::{self, AppSource, Overrides, RenderedApplication};
use crate::repo::tree::{AppDefinition, LoggedRender, Render, RenderId, RenderLog};
use crate::yaml;

/// What one render is for.
pub struct Job<'a> {
    pub spec: &'a AppDefinition,
    /// The user's flags, which apply only to roots, with the name of their environment.
    pub flags: Option<(&'a str, &'a Overrides)>,
    /// The API versions that its destination is taken to serve.
    pub served: Arc<[String]>,
}

pub struct Renders<'a> {
    request: Request<'a>,
    skipped: Vec<WildMatch>,
    /// One key has several renders if its charts were told of different API versions.
    by_key: HashMap<String, Vec<Arc<Render>>>,
    count: usize,
    pub log: RenderLog,
}

impl<'a> Renders<'a> {
    pub fn new(request: Request<'a>) -> Self {
        let skipped = request.skip_apps.iter().map(|glob| WildMatch::new(glob));
        Self {
            request,
            skipped: skipped.collect(),
            by_key: HashMap::new(),
            count: 0,
            log: RenderLog::new(),
        }
    }

    /// Renders a root that was given as paths.
    pub fn of_paths(
        &mut self,
        source: &AppSource,
        given: Given,
        served: &Arc<[String]>,
    ) -> Arc<Render> {
        let key = format!(
            "{:?} {:?} {:?}",
            source.paths,
            source.application_file(),
            source.overrides.flags
        );
        if let Some(render) = self.cached(&key, served) {
            return render;
        }
        let request = self.request;
        request.observer.queued(1);
        let source = AppSource {
            environment: self.environment(served),
            ..source.clone()
        };
        let rendered = render::render_paths(
            request.checkout,
            &source,
            request.repositories,
            request.operator,
        );
        let id = self.next_ids(1);
        let render = finish(id, rendered, given, self.told(served), request.observer);
        let render = Arc::new(render);
        let renders = self.by_key.entry(key).or_default();
        renders.push(Arc::clone(&render));
        render
    }

    /// Renders apps side by side, and returns one render for each job.
    pub fn of(&mut self, jobs: &[Job]) -> Vec<Arc<Render>> {
        // Working out a key may take a fetch, so the keys are made side by side too.
        let plans: Vec<Result<Arc<Render>, String>> = jobs
            .par_iter()
            .map(|job| self.earlier(job).ok_or_else(|| self.key(job)))
            .collect();

        let mut queued = HashSet::new();
        let mut new = Vec::new();
        for (job, plan) in jobs.iter().zip(&plans) {
            if let Err(key) = plan
                && self.cached(key, &job.served).is_none()
                && queued.insert((key, Arc::as_ptr(&job.served)))
            {
                new.push((job, key));
            }
        }
        self.request.observer.queued(new.len());
        let first_id = self.next_ids(new.len());
        let rendered: Vec<Render> = new
            .par_iter()
            .enumerate()
            .with_max_len(1)
            .map(|(offset, (job, _))| self.render(first_id + offset, job))
            .collect();
        for ((_, key), render) in new.into_iter().zip(rendered) {
            let renders = self.by_key.entry(key.clone()).or_default();
            renders.push(Arc::new(render));
        }

        let mut renders = Vec::new();
        for (job, plan) in jobs.iter().zip(plans) {
            let cached = |key: String| self.cached(&key, &job.served).expect("it was rendered");
            let render = plan.unwrap_or_else(cached);
            self.record(job, &render);
            renders.push(render);
        }
        renders
    }

    fn cached(&self, key: &str, served: &Arc<[String]>) -> Option<Arc<Render>> {
        let mut renders = self.by_key.get(key)?.iter();
        renders.find(|render| render.holds_for(served)).cloned()
    }

    /// The render of an earlier walk, if that holds for this job.
    fn earlier(&self, job: &Job) -> Option<Arc<Render>> {
        let reuse = self.request.reuse?;
        let mut logged = reuse.earlier.renders.get(job.spec.key())?.iter();
        let found = logged.find(|logged| {
            logged.is_for(job)
                && logged.render.holds_for(&job.served)
                && (reuse.holds)(&logged.render)
        });
        found.map(|logged| Arc::clone(&logged.render))
    }

    fn record(&mut self, job: &Job, render: &Arc<Render>) {
        let logged = self.log.entry(job.spec.key().clone()).or_default();
        if !logged
            .iter()
            .any(|it| Arc::ptr_eq(&it.render, render) && it.is_for(job))
        {
            logged.push(LoggedRender {
                application: job.spec.object.clone(),
                flags_of: job.flags.map(|(environment, _)| environment.to_owned()),
                render: Arc::clone(render),
            });
        }
    }

    fn next_ids(&mut self, count: usize) -> RenderId {
        self.count += count;
        RenderId::new(self.count - count)
    }

    fn is_skipped(&self, job: &Job) -> bool {
        let name = &job.spec.key().name;
        self.skipped.iter().any(|glob| glob.matches(name))
    }

    fn key(&self, job: &Job) -> String {
        let key = match ApplicationManifest::read(job.spec.object.root()) {
            Ok(application) if !self.is_skipped(job) => {
                render::render_key(&application, self.request.repositories)
            }
            _ => format!("{} {}", job.spec.key(), job.spec.to_json()["spec"]),
        };
        format!("{:?} {key}", job.flags.map(|(environment, _)| environment))
    }

    fn environment(&self, served: &Arc<[String]>) -> BuildEnvironment {
        BuildEnvironment {
            likely_api_versions: Arc::clone(served),
            ..self.request.source.environment.clone()
        }
    }

    /// `None` if `KUBE_API_VERSIONS` takes their place.
    fn told<'s>(&self, served: &'s Arc<[String]>) -> Option<&'s Arc<[String]>> {
        let given = &self.request.source.environment.api_versions;
        given.is_none().then_some(served)
    }

    fn render(&self, id: RenderId, job: &Job) -> Render {
        let request = &self.request;
        let no_overrides = Overrides::default();
        let rendered = match ApplicationManifest::read(job.spec.object.root()) {
            Ok(application) if self.is_skipped(job) => {
                render::skip_application(&application, request.repositories)
            }
            Ok(application) => render::render_application(
                &application,
                request.repositories,
                request.operator,
                &self.environment(&job.served),
                job.flags.map_or(&no_overrides, |(_, overrides)| overrides),
            ),
            Err(error) => {
                let finding = Finding::error(Code::BadSetting, error.to_string()).at(error.span);
                RenderedApplication::failed(finding.help("give it a `metadata.name`"))
            }
        };
        let told = self.told(&job.served);
        finish(id, rendered, Given::AsApplication, told, request.observer)
    }
}

impl LoggedRender {
    fn is_for(&self, job: &Job) -> bool {
        self.flags_of.as_deref() == job.flags.map(|(environment, _)| environment)
            && have_same_spec(&self.application, &job.spec.object)
    }
}

fn have_same_spec(one: &Object, other: &Object) -> bool {
    match (one.root().get("spec"), other.root().get("spec")) {
        (Some(one), Some(other)) => yaml::is_same(one, other),
        (one, other) => one.is_none() && other.is_none(),
    }
}
