//! Every setting, once. Flags, the settings file and plugin parameters all follow from these rows.

use super::setting::{ForeignKey, Setting};
use super::shape::{EntryKeys, Shape};

/// The values of `ignore-keys`.
const FOREIGN_KEYS: [&str; ForeignKey::ALL.len()] = ForeignKey::names();

#[derive(Debug)]
pub struct Row {
    pub setting: Setting,
    /// Its name as a plugin parameter. In the settings file, a dot opens a block.
    pub name: &'static str,
    pub flag: &'static str,
    pub shape: Shape,
    pub help: &'static str,
}

impl Setting {
    pub fn named(name: &str) -> Option<Self> {
        let row = ROWS.iter().find(|row| row.name == name)?;
        Some(row.setting)
    }

    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

const LINES: Shape = Shape::List('\n');
const MAP: Shape = Shape::Pairs(EntryKeys {
    value: "value",
    mark: None,
});
const PATHS: Shape = Shape::Pairs(EntryKeys {
    value: "path",
    mark: None,
});
const COUNTS: Shape = Shape::Pairs(EntryKeys {
    value: "count",
    mark: None,
});
const PARAMETERS: Shape = Shape::Pairs(EntryKeys {
    value: "value",
    mark: Some("forceString"),
});
const VARIABLES: Shape = Shape::Pairs(EntryKeys {
    value: "value",
    mark: Some("code"),
});

/// All that an app may ask of `kustomize build`. Its other flags run programs or write files.
const BUILD_OPTIONS: Shape =
    Shape::Choices(&["--enable-helm", "--load-restrictor=LoadRestrictionsNone"]);

/// The settings in the order of `--help`, which is also that of the variants of [`Setting`].
pub const ROWS: &[Row] = &[
    Row {
        setting: Setting::Namespace,
        name: "namespace",
        flag: "namespace",
        shape: Shape::Text,
        help: "The namespace to assume for objects that have none; it is not written into them",
    },
    Row {
        setting: Setting::AppName,
        name: "app-name",
        flag: "app-name",
        shape: Shape::Text,
        help: "The Application's name, for the Helm release and for the names of gates",
    },
    Row {
        setting: Setting::Revision,
        name: "revision",
        flag: "revision",
        shape: Shape::Text,
        help: "The commit, for `rerun-on: revision`",
    },
    Row {
        setting: Setting::Infer,
        name: "infer",
        flag: "infer",
        shape: Shape::Choice(&["preserve", "full", "none"]),
        help: "Move what an object needs along with it (preserve), also add waves (full), or follow \
             only declarations (none)",
    },
    Row {
        setting: Setting::ExistingWaves,
        name: "existing-waves",
        flag: "existing-waves",
        shape: Shape::Choice(&["keep", "replace"]),
        help: "Keep the order of hand-written waves, or ignore them and start from 0",
    },
    Row {
        setting: Setting::MissingRefs,
        name: "missing-refs",
        flag: "missing-refs",
        shape: Shape::Choice(&["error", "warn"]),
        help: "Whether a reference that matches nothing is an error or a warning",
    },
    Row {
        setting: Setting::Schedule,
        name: "schedule",
        flag: "schedule",
        shape: Shape::Choice(&["earliest", "fastest"]),
        help: "Aim for the fewest waves (earliest), or for the shortest estimated sync (fastest)",
    },
    Row {
        setting: Setting::Bystanders,
        name: "bystanders",
        flag: "bystanders",
        shape: Shape::Choice(&["early", "last"]),
        help: "Which wave gets an object that has a health check but no dependents",
    },
    Row {
        setting: Setting::OrderApps,
        name: "order-apps",
        flag: "order-apps",
        shape: Shape::Choice(&["waves", "controller"]),
        help: "Order child Applications with this app's waves, or leave that to the controller",
    },
    Row {
        setting: Setting::Strict,
        name: "strict",
        flag: "strict",
        shape: Shape::Switch,
        help: "Treat warnings as errors",
    },
    Row {
        setting: Setting::Allow,
        name: "allow",
        flag: "allow",
        shape: Shape::List(','),
        help: "Codes of warnings and notes to ignore",
    },
    Row {
        setting: Setting::AnnotateReasons,
        name: "annotate-reasons",
        flag: "annotate-reasons",
        shape: Shape::Switch,
        help: "Write argocd-dag/reason on each object that moves",
    },
    Row {
        setting: Setting::IgnoreKeys,
        name: "ignore-keys",
        flag: "ignore-keys",
        shape: Shape::Choices(&FOREIGN_KEYS),
        help: "Other tools' depends-on keys to ignore",
    },
    Row {
        setting: Setting::HealthChecked,
        name: "health-checked",
        flag: "health-checked",
        shape: Shape::List(','),
        help: "Kinds, as group/Kind, for which you gave Argo CD a health check",
    },
    Row {
        setting: Setting::Brings,
        name: "brings",
        flag: "brings",
        shape: MAP,
        help: "A chart or an OLM package, and the API groups that it brings",
    },
    Row {
        setting: Setting::CrossNamespace,
        name: "cross-namespace",
        flag: "cross-namespace",
        shape: Shape::Switch,
        help: "With --all-apps, assume that the controller runs with --cross-namespace",
    },
    Row {
        setting: Setting::WaitFor,
        name: "wait-for",
        flag: "wait-for",
        shape: LINES,
        help: "Hold the whole app for `RESOURCE/[NAMESPACE/]NAME [CONDITION]`",
    },
    Row {
        setting: Setting::GateImage,
        name: "gate-image",
        flag: "gate-image",
        shape: Shape::Text,
        help: "The kubectl image that gates run",
    },
    Row {
        setting: Setting::GateTimeout,
        name: "gate-timeout",
        flag: "gate-timeout",
        shape: Shape::Duration,
        help: "How long a gate waits before it fails the sync, such as 10m",
    },
    Row {
        setting: Setting::GateServiceAccount,
        name: "gate-service-account",
        flag: "gate-service-account",
        shape: Shape::Text,
        help: "An existing ServiceAccount for gates, so that no RBAC is emitted",
    },
    Row {
        setting: Setting::DirectoryRecurse,
        name: "directory.recurse",
        flag: "directory-recurse",
        shape: Shape::Switch,
        help: "Read subdirectories too",
    },
    Row {
        setting: Setting::DirectoryInclude,
        name: "directory.include",
        flag: "directory-include",
        shape: Shape::Text,
        help: "Read only files whose path matches this glob",
    },
    Row {
        setting: Setting::DirectoryExclude,
        name: "directory.exclude",
        flag: "directory-exclude",
        shape: Shape::Text,
        help: "Leave out files whose path matches this glob",
    },
    Row {
        setting: Setting::DirectoryDisableExtensionFilter,
        name: "directory.disableExtensionFilter",
        flag: "directory-disable-extension-filter",
        shape: Shape::Switch,
        help: "Read files of any extension, as YAML",
    },
    Row {
        setting: Setting::JsonnetExtVars,
        name: "directory.jsonnet.extVars",
        flag: "jsonnet-ext-var-str",
        shape: VARIABLES,
        help: "Jsonnet external variables",
    },
    Row {
        setting: Setting::JsonnetExtCode,
        name: "directory.jsonnet.extCode",
        flag: "jsonnet-ext-var-code",
        shape: Shape::MarkedPairs(Setting::JsonnetExtVars),
        help: "Jsonnet external variables whose values are code",
    },
    Row {
        setting: Setting::JsonnetTlas,
        name: "directory.jsonnet.tlas",
        flag: "jsonnet-tla-str",
        shape: VARIABLES,
        help: "Jsonnet top-level arguments",
    },
    Row {
        setting: Setting::JsonnetTlaCode,
        name: "directory.jsonnet.tlaCode",
        flag: "jsonnet-tla-code",
        shape: Shape::MarkedPairs(Setting::JsonnetTlas),
        help: "Jsonnet top-level arguments whose values are code",
    },
    Row {
        setting: Setting::JsonnetLibs,
        name: "directory.jsonnet.libs",
        flag: "jsonnet-libs",
        shape: LINES,
        help: "Jsonnet library directories, from the repository's root",
    },
    Row {
        setting: Setting::HelmReleaseName,
        name: "helm.releaseName",
        flag: "release-name",
        shape: Shape::Text,
        help: "The Helm release's name, instead of the app's",
    },
    Row {
        setting: Setting::HelmValueFiles,
        name: "helm.valueFiles",
        flag: "values",
        shape: LINES,
        help: "Helm value files or globs, from the chart's directory; later ones win",
    },
    Row {
        setting: Setting::HelmIgnoreMissingValueFiles,
        name: "helm.ignoreMissingValueFiles",
        flag: "ignore-missing-value-files",
        shape: Shape::Switch,
        help: "Skip value files that don't exist",
    },
    Row {
        setting: Setting::HelmValues,
        name: "helm.values",
        flag: "values-literal-file",
        shape: Shape::Document,
        help: "Helm values as YAML text, which override the value files",
    },
    Row {
        setting: Setting::HelmValuesObject,
        name: "helm.valuesObject",
        flag: "helm-values-object",
        shape: Shape::Mapping,
        help: "Helm values as a mapping, in place of `helm.values`",
    },
    Row {
        setting: Setting::HelmParameters,
        name: "helm.parameters",
        flag: "helm-set",
        shape: PARAMETERS,
        help: "Single Helm values, as for `helm --set`",
    },
    Row {
        setting: Setting::HelmStringParameters,
        name: "helm.stringParameters",
        flag: "helm-set-string",
        shape: Shape::MarkedPairs(Setting::HelmParameters),
        help: "Single Helm values that stay strings",
    },
    Row {
        setting: Setting::HelmFileParameters,
        name: "helm.fileParameters",
        flag: "helm-set-file",
        shape: PATHS,
        help: "Single Helm values that are read from files",
    },
    Row {
        setting: Setting::HelmNamespace,
        name: "helm.namespace",
        flag: "helm-namespace",
        shape: Shape::Text,
        help: "The Helm release's namespace, instead of the app's",
    },
    Row {
        setting: Setting::HelmKubeVersion,
        name: "helm.kubeVersion",
        flag: "helm-kube-version",
        shape: Shape::Text,
        help: "The Kubernetes version that the chart sees",
    },
    Row {
        setting: Setting::HelmApiVersions,
        name: "helm.apiVersions",
        flag: "helm-api-versions",
        shape: Shape::List(','),
        help: "The API versions that the chart sees",
    },
    Row {
        setting: Setting::HelmSkipCrds,
        name: "helm.skipCrds",
        flag: "helm-skip-crds",
        shape: Shape::Switch,
        help: "Leave out the chart's crds directory",
    },
    Row {
        setting: Setting::HelmSkipTests,
        name: "helm.skipTests",
        flag: "helm-skip-tests",
        shape: Shape::Switch,
        help: "Leave out the chart's tests",
    },
    Row {
        setting: Setting::HelmSkipSchemaValidation,
        name: "helm.skipSchemaValidation",
        flag: "helm-skip-schema-validation",
        shape: Shape::Switch,
        help: "Don't check values against the chart's schema",
    },
    Row {
        setting: Setting::HelmPassCredentials,
        name: "helm.passCredentials",
        flag: "helm-pass-credentials",
        shape: Shape::Switch,
        help: "Send a chart repository's credentials to all its domains",
    },
    Row {
        setting: Setting::HelmVersion,
        name: "helm.version",
        flag: "helm-version",
        shape: Shape::Choice(&["v4", "v3"]),
        help: "Has no effect, as in Argo CD: the helm on PATH runs",
    },
    Row {
        setting: Setting::KustomizeNamePrefix,
        name: "kustomize.namePrefix",
        flag: "nameprefix",
        shape: Shape::Text,
        help: "Replaces the kustomization's namePrefix",
    },
    Row {
        setting: Setting::KustomizeNameSuffix,
        name: "kustomize.nameSuffix",
        flag: "namesuffix",
        shape: Shape::Text,
        help: "Replaces the kustomization's nameSuffix",
    },
    Row {
        setting: Setting::KustomizeNamespace,
        name: "kustomize.namespace",
        flag: "kustomize-namespace",
        shape: Shape::Text,
        help: "Replaces the kustomization's namespace",
    },
    Row {
        setting: Setting::KustomizeImages,
        name: "kustomize.images",
        flag: "kustomize-image",
        shape: Shape::List(','),
        help: "Images, as for `kustomize edit set image`",
    },
    Row {
        setting: Setting::KustomizeReplicas,
        name: "kustomize.replicas",
        flag: "kustomize-replica",
        shape: COUNTS,
        help: "Replica counts, by workload name",
    },
    Row {
        setting: Setting::KustomizeCommonLabels,
        name: "kustomize.commonLabels",
        flag: "kustomize-common-label",
        shape: MAP,
        help: "Labels for every object",
    },
    Row {
        setting: Setting::KustomizeForceCommonLabels,
        name: "kustomize.forceCommonLabels",
        flag: "kustomize-force-common-label",
        shape: Shape::Switch,
        help: "Replace labels that the kustomization sets",
    },
    Row {
        setting: Setting::KustomizeLabelWithoutSelector,
        name: "kustomize.labelWithoutSelector",
        flag: "kustomize-label-without-selector",
        shape: Shape::Switch,
        help: "Keep the common labels out of selectors and pod templates",
    },
    Row {
        setting: Setting::KustomizeLabelIncludeTemplates,
        name: "kustomize.labelIncludeTemplates",
        flag: "kustomize-label-include-templates",
        shape: Shape::Switch,
        help: "Add the common labels to pod templates even so",
    },
    Row {
        setting: Setting::KustomizeCommonAnnotations,
        name: "kustomize.commonAnnotations",
        flag: "kustomize-common-annotation",
        shape: MAP,
        help: "Annotations for every object",
    },
    Row {
        setting: Setting::KustomizeForceCommonAnnotations,
        name: "kustomize.forceCommonAnnotations",
        flag: "kustomize-force-common-annotation",
        shape: Shape::Switch,
        help: "Replace annotations that the kustomization sets",
    },
    Row {
        setting: Setting::KustomizeCommonAnnotationsEnvsubst,
        name: "kustomize.commonAnnotationsEnvsubst",
        flag: "kustomize-common-annotation-envsubst",
        shape: Shape::Switch,
        help: "Expand $ARGOCD_APP_* in the common annotations",
    },
    Row {
        setting: Setting::KustomizeComponents,
        name: "kustomize.components",
        flag: "kustomize-component",
        shape: LINES,
        help: "Components to add, from the app's directory",
    },
    Row {
        setting: Setting::KustomizeIgnoreMissingComponents,
        name: "kustomize.ignoreMissingComponents",
        flag: "ignore-missing-components",
        shape: Shape::Switch,
        help: "Skip components that don't exist",
    },
    Row {
        setting: Setting::KustomizePatches,
        name: "kustomize.patches",
        flag: "kustomize-patch",
        shape: Shape::Mappings,
        help: "Patches to add, in YAML, as in a kustomization",
    },
    Row {
        setting: Setting::KustomizeBuildOptions,
        name: "kustomize.buildOptions",
        flag: "kustomize-build-options",
        shape: BUILD_OPTIONS,
        help: "--enable-helm, --load-restrictor=LoadRestrictionsNone",
    },
    Row {
        setting: Setting::KustomizeKubeVersion,
        name: "kustomize.kubeVersion",
        flag: "kustomize-kube-version",
        shape: Shape::Text,
        help: "The Kubernetes version that inflated charts see",
    },
    Row {
        setting: Setting::KustomizeApiVersions,
        name: "kustomize.apiVersions",
        flag: "kustomize-api-versions",
        shape: Shape::List(','),
        help: "The API versions that inflated charts see",
    },
    Row {
        setting: Setting::KustomizeVersion,
        name: "kustomize.version",
        flag: "kustomize-version",
        shape: Shape::Text,
        help: "Not supported, because only the kustomize on PATH can run",
    },
];

#[cfg(test)]
mod tests {
    #[test]
    fn each_setting_finds_its_own_row() {
        for row in super::ROWS {
            assert_eq!(row.setting.row().name, row.name);
        }
    }
}
