//! Every setting, once. Flags, the settings file and plugin parameters all follow from these rows.

use super::shape::{Fields, Shape};
use crate::finding::{Code, Finding, words};

/// The other ways to write `depends-on`, which `ignore-keys` can turn off.
pub const FOREIGN_KEYS: [&str; 5] = [
    "spec.dependsOn",
    "config.kubernetes.io/depends-on",
    "argocd.argoproj.io/depends-on",
    "argocd.argoproj.io/dependsOn",
    "argocd-dependency-cmp/depends-on",
];

#[derive(Debug)]
pub struct Setting {
    /// As a plugin parameter. In the file, a dot opens a block.
    pub name: &'static str,
    pub flag: &'static str,
    pub shape: Shape,
    pub help: &'static str,
}

const fn own(name: &'static str, shape: Shape, help: &'static str) -> Setting {
    Setting {
        name,
        flag: name,
        shape,
        help,
    }
}

const fn source(
    name: &'static str,
    flag: &'static str,
    shape: Shape,
    help: &'static str,
) -> Setting {
    Setting {
        name,
        flag,
        shape,
        help,
    }
}

const LINES: Shape = Shape::List('\n');
const MAP: Shape = Shape::Pairs(Fields {
    value: "value",
    mark: None,
});
const PATHS: Shape = Shape::Pairs(Fields {
    value: "path",
    mark: None,
});
const COUNTS: Shape = Shape::Pairs(Fields {
    value: "count",
    mark: None,
});
const PARAMETERS: Shape = Shape::Pairs(Fields {
    value: "value",
    mark: Some("forceString"),
});
const VARIABLES: Shape = Shape::Pairs(Fields {
    value: "value",
    mark: Some("code"),
});

/// All that an app may ask of `kustomize build`. Its other flags run programs or write files.
const BUILD_OPTIONS: Shape =
    Shape::Choices(&["--enable-helm", "--load-restrictor=LoadRestrictionsNone"]);

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    own("namespace", Shape::Text, "Namespace of objects that name none; never written into them"),
    own("app-name", Shape::Text, "The Application's name, for the Helm release and for the names of gates"),
    own("revision", Shape::Text, "The commit, for `rerun-on: revision`"),
    own("infer", Shape::Choice(&["preserve", "full", "none"]), "Which inferred rules apply"),
    own("existing-waves", Shape::Choice(&["keep", "replace"]), "Keep the order of hand-written waves, or start from 0"),
    own("missing-refs", Shape::Choice(&["error", "warn"]), "What a reference that matches nothing is"),
    own("schedule", Shape::Choice(&["earliest", "fastest"]), "The fewest waves, or the least estimated time"),
    own("strict", Shape::Switch, "Warnings fail the run"),
    own("annotate-reasons", Shape::Switch, "Write argocd-dag/reason on each object that moves"),
    own("ignore-keys", Shape::Choices(&FOREIGN_KEYS), "Other tools' ways to write depends-on that are not to be read"),
    own("health-checked", Shape::List(','), "Kinds, as group/Kind, for which you gave Argo CD a health check"),
    own("wait-for", LINES, "Hold the whole app for `RESOURCE/[NAMESPACE/]NAME [CONDITION]`"),
    own("gate-image", Shape::Text, "The kubectl image that gates run"),
    own("gate-timeout", Shape::Duration, "How long a gate waits before it fails the sync, such as 10m"),
    own("gate-service-account", Shape::Text, "An existing ServiceAccount for gates, so that no RBAC is emitted"),
    source("directory.recurse", "directory-recurse", Shape::Switch, "Read subdirectories too"),
    source("directory.include", "directory-include", Shape::Text, "Read only files whose path matches this glob"),
    source("directory.exclude", "directory-exclude", Shape::Text, "Leave out files whose path matches this glob"),
    source("directory.jsonnet.extVars", "jsonnet-ext-var-str", VARIABLES, "Jsonnet external variables"),
    source("directory.jsonnet.extCode", "jsonnet-ext-var-code", Shape::Marked("directory.jsonnet.extVars"), "Jsonnet external variables whose values are code"),
    source("directory.jsonnet.tlas", "jsonnet-tla-str", VARIABLES, "Jsonnet top-level arguments"),
    source("directory.jsonnet.tlaCode", "jsonnet-tla-code", Shape::Marked("directory.jsonnet.tlas"), "Jsonnet top-level arguments whose values are code"),
    source("directory.jsonnet.libs", "jsonnet-libs", LINES, "Jsonnet library directories, from the repository's root"),
    source("helm.releaseName", "release-name", Shape::Text, "The Helm release's name, instead of the app's"),
    source("helm.valueFiles", "values", LINES, "Helm value files or globs, from the chart's directory; later ones win"),
    source("helm.ignoreMissingValueFiles", "ignore-missing-value-files", Shape::Switch, "Pass over value files that don't exist"),
    source("helm.values", "values-literal-file", Shape::Document, "Helm values as YAML text, which beat the value files"),
    source("helm.valuesObject", "helm-values-object", Shape::Mapping, "Helm values as a mapping, in place of `helm.values`"),
    source("helm.parameters", "helm-set", PARAMETERS, "Single Helm values, as for `helm --set`"),
    source("helm.stringParameters", "helm-set-string", Shape::Marked("helm.parameters"), "Single Helm values that stay strings"),
    source("helm.fileParameters", "helm-set-file", PATHS, "Single Helm values that are read from files"),
    source("helm.namespace", "helm-namespace", Shape::Text, "The Helm release's namespace, instead of the app's"),
    source("helm.kubeVersion", "helm-kube-version", Shape::Text, "The Kubernetes version that the chart sees"),
    source("helm.apiVersions", "helm-api-versions", Shape::List(','), "The API versions that the chart sees"),
    source("helm.skipCrds", "helm-skip-crds", Shape::Switch, "Leave out the chart's crds directory"),
    source("helm.skipTests", "helm-skip-tests", Shape::Switch, "Leave out the chart's tests"),
    source("helm.skipSchemaValidation", "helm-skip-schema-validation", Shape::Switch, "Don't check values against the chart's schema"),
    source("helm.passCredentials", "helm-pass-credentials", Shape::Switch, "Send a chart repository's credentials to all its domains"),
    source("helm.version", "helm-version", Shape::Choice(&["v4", "v3"]), "Has no effect, as in Argo CD: the helm on PATH runs"),
    source("kustomize.namePrefix", "nameprefix", Shape::Text, "Replaces the kustomization's namePrefix"),
    source("kustomize.nameSuffix", "namesuffix", Shape::Text, "Replaces the kustomization's nameSuffix"),
    source("kustomize.namespace", "kustomize-namespace", Shape::Text, "Replaces the kustomization's namespace"),
    source("kustomize.images", "kustomize-image", Shape::List(','), "Images, as for `kustomize edit set image`"),
    source("kustomize.replicas", "kustomize-replica", COUNTS, "Replica counts, by workload name"),
    source("kustomize.commonLabels", "kustomize-common-label", MAP, "Labels for every object"),
    source("kustomize.forceCommonLabels", "kustomize-force-common-label", Shape::Switch, "Replace labels that the kustomization sets"),
    source("kustomize.labelWithoutSelector", "kustomize-label-without-selector", Shape::Switch, "Keep those labels out of selectors and templates"),
    source("kustomize.labelIncludeTemplates", "kustomize-label-include-templates", Shape::Switch, "Put them in templates all the same"),
    source("kustomize.commonAnnotations", "kustomize-common-annotation", MAP, "Annotations for every object"),
    source("kustomize.forceCommonAnnotations", "kustomize-force-common-annotation", Shape::Switch, "Replace annotations that the kustomization sets"),
    source("kustomize.commonAnnotationsEnvsubst", "kustomize-common-annotation-envsubst", Shape::Switch, "Expand $ARGOCD_APP_* in those annotations"),
    source("kustomize.components", "kustomize-component", LINES, "Components to add, from the app's directory"),
    source("kustomize.ignoreMissingComponents", "ignore-missing-components", Shape::Switch, "Pass over components that don't exist"),
    source("kustomize.patches", "kustomize-patch", Shape::Mappings, "Patches to add, in YAML, as in a kustomization"),
    source("kustomize.buildOptions", "kustomize-build-options", BUILD_OPTIONS, "--enable-helm, --load-restrictor=LoadRestrictionsNone"),
    source("kustomize.kubeVersion", "kustomize-kube-version", Shape::Text, "The Kubernetes version that inflated charts see"),
    source("kustomize.apiVersions", "kustomize-api-versions", Shape::List(','), "The API versions that inflated charts see"),
    source("kustomize.version", "kustomize-version", Shape::Text, "Refused: only the kustomize on PATH can run"),
];

pub fn find(name: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.name == name)
}

/// The error for a name that is no setting. `what` is what the user took it for.
pub fn unknown(what: &str, name: &str) -> Finding {
    let by_other_name =
        |setting: &&Setting| setting.flag == name || setting.name.rsplit('.').next() == Some(name);
    let names = SETTINGS.iter().flat_map(|setting| {
        [
            setting.name,
            setting.name.split('.').next().unwrap_or_default(),
        ]
    });
    let near = SETTINGS
        .iter()
        .find(by_other_name)
        .map(|setting| setting.name);
    let finding = Finding::error(Code::BadSetting, format!("unknown {what} `{name}`"));
    match near.or_else(|| {
        words::nearest(
            name,
            names.chain(["objects"]).filter(|&known| known != name),
        )
    }) {
        Some(near) => finding.help(format!("did you mean `{near}`?")),
        None => finding.help("docs/settings.md lists the settings"),
    }
}
