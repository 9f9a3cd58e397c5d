//! An Application together with its YAML, so that a finding can point at the line of a setting.

use std::num::NonZeroUsize;
use std::ops::Deref;

use super::app::Application;
use super::spec::Source;
use crate::finding::Span;
use crate::yaml::{Value, read_leniently};

/// Switches that don't keep Argo CD from taking a `kustomize` block for empty.
const IDLE_SWITCHES: [&str; 5] = [
    "commonAnnotationsEnvsubst",
    "forceCommonAnnotations",
    "forceCommonLabels",
    "labelIncludeTemplates",
    "labelWithoutSelector",
];

pub struct ApplicationManifest<'a> {
    application: Application,
    /// The sources that Argo CD renders.
    pub sources: Vec<WrittenSource<'a>>,
    pub span: Span,
}

pub struct WrittenSource<'a> {
    source: Source,
    /// The source's YAML, from which `settings` reads its `helm`, `kustomize` and `directory`.
    pub yaml: Value<'a>,
}

#[derive(Debug, thiserror::Error)]
#[error("the Application has no name, which the render depends on")]
pub struct MissingName {
    pub span: Span,
}

impl<'a> ApplicationManifest<'a> {
    /// Reads an Application. No part of the manifest may be skimmed: see `Object::whole`.
    pub fn read(manifest: Value<'a>) -> Result<Self, MissingName> {
        let span = manifest.span().start();
        let application = Application::read(manifest);
        if application.key().name.is_empty() {
            return Err(MissingName { span });
        }
        let spec = &application.spec;
        let field = if spec.dry_source().is_some() {
            "spec.sourceHydrator.drySource"
        } else if spec.sources.is_empty() {
            "spec.source"
        } else {
            "spec.sources"
        };
        let mut sources = Vec::new();
        for (source, yaml) in spec.rendered_sources().iter().zip(manifest.all(field)) {
            let source = source.clone();
            sources.push(WrittenSource { source, yaml });
        }
        Ok(Self {
            application,
            sources,
            span,
        })
    }

    /// The source at a position that counts from 1. Without one, the only source that has a
    /// plugin, or else the only one that has manifests.
    ///
    /// Argo CD renders each source on its own, so there is no order between them.
    pub fn choose_source(&self, position: Option<NonZeroUsize>) -> Option<&WrittenSource<'a>> {
        if let Some(position) = position {
            return self.sources.get(position.get() - 1);
        }
        self.only_source_that(|_| true)
            .or_else(|| self.only_source_that(Source::uses_plugin))
            .or_else(|| self.only_source_that(|it| it.path().or(it.chart()).is_some()))
    }

    fn only_source_that(&self, fits: impl Fn(&Source) -> bool) -> Option<&WrittenSource<'a>> {
        let mut fitting = self.sources.iter().filter(|source| fits(source));
        fitting.next().filter(|_| fitting.next().is_none())
    }
}

impl Deref for ApplicationManifest<'_> {
    type Target = Application;

    fn deref(&self) -> &Application {
        &self.application
    }
}

impl<'a> WrittenSource<'a> {
    pub fn read(yaml: Value<'a>) -> Self {
        Self {
            source: read_leniently(yaml),
            yaml,
        }
    }

    pub fn span(&self) -> Span {
        self.yaml.span().start()
    }
}

impl Deref for WrittenSource<'_> {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

/// Whether Argo CD takes a `helm`, `kustomize` or `directory` block for empty.
pub fn holds_only_defaults(block: Value) -> bool {
    block.entries().iter().all(|entry| {
        let value = entry.value;
        match &*entry.name() {
            "jsonnet" => holds_only_defaults(value),
            "valuesObject" => value.is_null(),
            name if IDLE_SWITCHES.contains(&name) => true,
            _ => match value.text() {
                Some(text) => text.is_empty() || value.is_null() || value.as_bool() == Some(false),
                None => value.items().next().is_none() && value.entries().is_empty(),
            },
        }
    })
}
