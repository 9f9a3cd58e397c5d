//! Points the charts that a kustomization inflates at the cache, so that Kustomize pulls none.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::fields;
use super::plan::{InflatedChart, Kustomization, Plan};
use crate::finding::Fallible;
use crate::render::chart_files::{self, OutsideSchema};
use crate::render::context::Gap;
use crate::render::files::Files;
use crate::render::kustomize::kustomization;
use crate::render::repositories::{Chart, NamedBy, Repositories};
use crate::system::cache::digest;
use crate::system::paths;
use crate::yaml::find_ignoring_case;

pub struct Inflation<'a> {
    pub repositories: &'a Repositories,
    /// The build has `--enable-helm`.
    pub is_enabled: bool,
    /// The kustomization's directory.
    pub directory: &'a Path,
    /// The namespace for a chart that names none.
    pub namespace: Option<&'a str>,
    pub chart_home: Option<&'a str>,
}

impl Inflation<'_> {
    pub fn localize_all(
        self,
        one: &mut Kustomization,
        plan: &mut Plan,
        files: &mut Files,
    ) -> Fallible<()> {
        const RETIRED: &str = "helmChartInflationGenerator";
        let mut entries = fields::list(&one.content, "helmCharts");
        entries.extend(fields::list(&one.content, RETIRED).iter().map(modernize));
        if let Some(chart_home) = fields::text(&one.content, &format!("{RETIRED}.chartHome")) {
            let globals = json!({"chartHome": chart_home});
            fields::set(&mut one.content, "helmGlobals", globals);
        }
        one.set_list(RETIRED, Vec::new());
        // Of the globals only `chartHome` stays, since `configHome` could bring plugins for Helm.
        if let Some(globals) = find_ignoring_case(&one.content, "helmGlobals").pop() {
            let plain = json!({"chartHome": fields::text(globals, "chartHome")});
            if find_ignoring_case(&one.content, "helmGlobals") != [&plain] {
                fields::set(&mut one.content, "helmGlobals", plain);
                one.is_changed = true;
            }
        }

        let inflation = Inflation {
            chart_home: fields::text(&one.content, "helmGlobals.chartHome"),
            ..self
        };
        let mut localized = Vec::new();
        for entry in entries {
            localized.extend(inflation.localize(entry, plan, files)?);
        }
        one.set_list("helmCharts", localized);
        Ok(())
    }

    /// Takes an item of `helmCharts`, or the configuration of a generator, which has the same
    /// fields. Returns one that Kustomize won't fetch, unless it must be left out.
    pub fn localize(
        &self,
        mut entry: Json,
        plan: &mut Plan,
        files: &mut Files,
    ) -> Fallible<Option<Json>> {
        kustomization::check_helm_arguments(&entry)?;
        fields::remove(&mut entry, "configHome");
        fields::keep_one_spelling(&mut entry);
        let version = match find_ignoring_case(&entry, "version").pop() {
            Some(Json::Number(number)) => number.to_string(),
            _ => fields::text(&entry, "version")
                .unwrap_or_default()
                .to_owned(),
        };
        let chart = Chart {
            repository: fields::text(&entry, "repo").unwrap_or_default(),
            name: fields::text(&entry, "name").unwrap_or_default(),
            version: &version,
            named_by: NamedBy::Helm,
        };
        let values = self.digest_of_values(&entry, files);
        files.charts.add(chart.name, chart.version, values);
        let kind = chart.gap_kind(
            fields::text(&entry, "releaseName"),
            fields::text(&entry, "namespace").or(self.namespace),
        );
        if !self.is_enabled {
            let gap = Gap::new(kind, format!("{chart} was not inflated"));
            let help = "set ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS=--enable-helm, as in argocd-cm";
            plan.gaps.push(gap.help(help));
            return Ok(None);
        }
        let not_inflated =
            |reason| Gap::new(kind.clone(), format!("{chart} was not inflated: {reason}"));
        // Helm evaluates it, with functions that read variables and look up hosts.
        if fields::texts(&entry, "nameTemplate")
            .iter()
            .any(|it| it.contains("{{"))
        {
            let gap = not_inflated("its `nameTemplate` is not evaluated");
            plan.gaps.push(gap.help("give it a `releaseName` instead"));
            return Ok(None);
        }

        // Where Kustomize would look for it, and so where `valuesFile` may point.
        let mut below_home = chart.name.to_owned();
        if !chart.repository.is_empty() && !version.is_empty() {
            below_home = format!("{0}-{version}/{0}", chart.name);
        }
        let chart_home = fields::text(&entry, "chartHome").or(self.chart_home);
        let chart_home = paths::join(self.directory, chart_home.unwrap_or("charts"));
        let place = paths::join(&chart_home, &below_home);
        files.touch_tree(&place)?;
        let place = paths::real(&place);
        let mut directory = place.clone();
        if !place.is_dir() && !chart.repository.is_empty() {
            match self.repositories.chart(chart) {
                Ok(cached) => directory = cached,
                Err(error) => {
                    plan.gaps.push(error.into_gap(kind));
                    return Ok(None);
                }
            }
        }
        files.charts.scan(&directory);
        let mut hidden = Vec::from_iter(directory.join(".git").is_dir().then_some(".git"));
        // Kustomize has no way to pass on `--skip-schema-validation`.
        match chart_files::outside_schema(&directory) {
            OutsideSchema::No => {}
            OutsideSchema::FromFile => hidden.push(chart_files::SCHEMA_FILE),
            OutsideSchema::FromArchive => {
                let gap = not_inflated("the schema in an archive of its `charts/` refers outside");
                plan.gaps.push(gap.help("unpack that archive"));
                return Ok(None);
            }
        }
        let inflated = InflatedChart { directory, hidden };
        if !chart.repository.is_empty() {
            // Without these two no version of Kustomize pulls it, and each looks for it by name.
            fields::remove(&mut entry, "repo");
            fields::remove(&mut entry, "version");
            let name = format!("argocd-dag-{}", plan.charts.len());
            plan.charts
                .insert(paths::real(&chart_home.join(&name)), inflated.clone());
            fields::set(&mut entry, "name", name);
        }
        plan.charts.insert(place, inflated);
        Ok(Some(entry))
    }

    /// Of the entry, which has the inline values, and of the value files that it names.
    fn digest_of_values(&self, entry: &Json, files: &mut Files) -> String {
        let mut parts = vec![entry.to_string().into_bytes()];
        for key in ["valuesFile", "additionalValuesFiles"] {
            for file in fields::texts(entry, key) {
                parts.extend(files.read(&paths::join(self.directory, file)));
            }
        }
        digest(&parts)
    }
}

/// An item of the retired `helmChartInflationGenerator`, as one of `helmCharts`.
fn modernize(old: &Json) -> Json {
    let mut entry = Json::Object(Default::default());
    for (old_key, key) in [
        ("chartName", "name"),
        ("chartVersion", "version"),
        ("chartRepoUrl", "repo"),
        ("values", "valuesFile"),
        ("valuesLocal", "valuesInline"),
        ("valuesMerge", "valuesMerge"),
        ("releaseName", "releaseName"),
        ("releaseNamespace", "namespace"),
    ] {
        if let Some(value) = find_ignoring_case(old, old_key).pop() {
            entry[key] = value.clone();
        }
    }
    entry
}
