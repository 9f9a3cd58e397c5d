//! The names of the settings, and of the keys that other tools have for a dependency.

/// Every setting, in the order of the table's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Namespace,
    AppName,
    Revision,
    Infer,
    ExistingWaves,
    MissingRefs,
    Schedule,
    Bystanders,
    OrderApps,
    Strict,
    Allow,
    AnnotateReasons,
    IgnoreKeys,
    HealthChecked,
    Brings,
    CrossNamespace,
    WaitFor,
    GateImage,
    GateTimeout,
    GateServiceAccount,
    DirectoryRecurse,
    DirectoryInclude,
    DirectoryExclude,
    DirectoryDisableExtensionFilter,
    JsonnetExtVars,
    JsonnetExtCode,
    JsonnetTlas,
    JsonnetTlaCode,
    JsonnetLibs,
    HelmReleaseName,
    HelmValueFiles,
    HelmIgnoreMissingValueFiles,
    HelmValues,
    HelmValuesObject,
    HelmParameters,
    HelmStringParameters,
    HelmFileParameters,
    HelmNamespace,
    HelmKubeVersion,
    HelmApiVersions,
    HelmSkipCrds,
    HelmSkipTests,
    HelmSkipSchemaValidation,
    HelmPassCredentials,
    HelmVersion,
    KustomizeNamePrefix,
    KustomizeNameSuffix,
    KustomizeNamespace,
    KustomizeImages,
    KustomizeReplicas,
    KustomizeCommonLabels,
    KustomizeForceCommonLabels,
    KustomizeLabelWithoutSelector,
    KustomizeLabelIncludeTemplates,
    KustomizeCommonAnnotations,
    KustomizeForceCommonAnnotations,
    KustomizeCommonAnnotationsEnvsubst,
    KustomizeComponents,
    KustomizeIgnoreMissingComponents,
    KustomizePatches,
    KustomizeBuildOptions,
    KustomizeKubeVersion,
    KustomizeApiVersions,
    KustomizeVersion,
}

/// The other ways to write `depends-on`, which `ignore-keys` can turn off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignKey {
    SpecDependsOn,
    ConfigKubernetes,
    ArgoCdDashed,
    ArgoCdCamelCase,
    DependencyCmp,
}

impl ForeignKey {
    pub const ALL: [Self; 5] = [
        Self::SpecDependsOn,
        Self::ConfigKubernetes,
        Self::ArgoCdDashed,
        Self::ArgoCdCamelCase,
        Self::DependencyCmp,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::SpecDependsOn => "spec.dependsOn",
            Self::ConfigKubernetes => "config.kubernetes.io/depends-on",
            Self::ArgoCdDashed => "argocd.argoproj.io/depends-on",
            Self::ArgoCdCamelCase => "argocd.argoproj.io/dependsOn",
            Self::DependencyCmp => "argocd-dependency-cmp/depends-on",
        }
    }

    /// For the table, which is a constant and so can't use an iterator.
    pub const fn names() -> [&'static str; Self::ALL.len()] {
        let mut names = [""; Self::ALL.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = Self::ALL[index].name();
            index += 1;
        }
        names
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name() == name)
    }
}
