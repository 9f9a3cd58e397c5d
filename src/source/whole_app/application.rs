//! Gathers the renders of an Application's sources.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::source::{Job, RenderedSource};
use crate::argocd::application::ApplicationManifest;
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Finding};
use crate::settings::OperatorSettings;
use crate::source::app_source::Overrides;
use crate::source::gap::Gap;
use crate::source::redact;
use crate::source::render::Rendered;
use crate::source::repositories::{Repositories, url};

/// How much of an app was rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    No,
    Partly,
    Whole,
}

pub struct RenderedApplication {
    /// The sources that gave manifests.
    pub sources: Vec<RenderedSource>,
    pub extent: Extent,
    pub gaps: Vec<Gap>,
    /// Why it is broken: a fault of the app, unlike a gap. It is in no source's findings.
    pub error: Option<Finding>,
    /// The absolute paths that fed any source or would have, also where that failed.
    pub touched: BTreeSet<PathBuf>,
}

impl RenderedApplication {
    pub fn failed(error: Finding) -> Self {
        Self {
            sources: Vec::new(),
            extent: Extent::No,
            gaps: Vec::new(),
            error: Some(without_secrets(error)),
            touched: BTreeSet::new(),
        }
    }

    /// The result for a single render that is taken to be this plugin's.
    pub fn of_one(mut rendered: Rendered, gaps: Vec<Gap>) -> Self {
        let touched = std::mem::take(&mut rendered.touched);
        if rendered.inputs.is_empty()
            && let Some(position) = rendered.findings.iter().position(Finding::is_error)
        {
            let error = rendered.findings.swap_remove(position);
            return Self {
                touched,
                ..Self::failed(error)
            };
        }
        Self {
            sources: vec![RenderedSource {
                rendered,
                uses_plugin: true,
            }],
            extent: if gaps.is_empty() {
                Extent::Whole
            } else {
                Extent::Partly
            },
            gaps,
            error: None,
            touched,
        }
    }
}

/// Of the `environment`, what the cluster serves counts. The rest comes from the Application.
pub fn render_application(
    application: &ApplicationManifest,
    repositories: &Repositories,
    operator: &OperatorSettings,
    environment: &BuildEnvironment,
    overrides: &Overrides,
) -> RenderedApplication {
    let _span = tracing::info_span!("render", app = application.key().name).entered();
    let mut whole = RenderedApplication {
        sources: Vec::new(),
        extent: Extent::Whole,
        gaps: Vec::new(),
        error: None,
        touched: BTreeSet::new(),
    };
    if application.sources.is_empty() {
        let finding = Finding::error(Code::BadSetting, "the Application has no source")
            .at(application.span.clone())
            .help("give it `spec.source` or `spec.sources`");
        whole.error = Some(finding);
    }
    for source in &application.sources {
        if source.is_only_reference() {
            continue;
        }
        let job = Job {
            application,
            source,
            repositories,
            operator,
            cluster: environment,
            overrides,
        };
        let mut gaps = Vec::new();
        match job.render(&mut gaps, &mut whole.touched) {
            Ok(rendered) => whole.sources.extend(rendered),
            Err(error) => whole.error = whole.error.or(Some(without_secrets(*error))),
        }
        for gap in gaps {
            if !whole.gaps.contains(&gap) {
                whole.gaps.push(gap);
            }
        }
    }
    if whole.error.is_some() || !whole.gaps.is_empty() {
        let has_manifests = whole.sources.iter().any(RenderedSource::has_manifests);
        whole.extent = if has_manifests {
            Extent::Partly
        } else {
            Extent::No
        };
    }
    whole
}

fn without_secrets(mut error: Finding) -> Finding {
    error.message = url::without_credentials(&error.message);
    if error.code == Code::Renderer {
        let is_helm = error.message.starts_with("helm");
        for note in &mut error.notes {
            *note = url::without_credentials(&redact::error_without_values(note, is_helm));
        }
    }
    error
}
