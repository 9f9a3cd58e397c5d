//! The options of `kustomize build`.

use crate::finding::{Code, Fallible, Finding};
use crate::settings::Setting;
use crate::source::cluster;
use crate::source::context::Context;

/// The operator's, and then the app's.
///
/// In the sidecar an app gets no more than the operator allows: even `--enable-helm` lets it run
/// Helm plugins.
pub fn build_options(context: Context) -> Fallible<Vec<String>> {
    let settings = context.settings;
    let kustomize = &settings.kustomize;
    if let Some(version) = &kustomize.version {
        let message = format!("a plugin can't choose Kustomize `{version}`");
        let finding = Finding::error(Code::Unsupported, message)
            .at(settings.span(Setting::KustomizeVersion))
            .help("remove `kustomize.version`; to pin a version, build the image with it");
        return Err(finding.into());
    }

    let mut options = context.operator.kustomize_build_options.clone();
    // Joined by `=`, so that the operator's `--flag value` holds an app's `--flag=value`.
    let allowed = options.join("=");
    for option in &kustomize.build_options {
        if allowed.contains(option) {
            continue;
        }
        if context.checkout.is_confined() {
            let message = format!("an app can't turn on Kustomize's `{option}`");
            let help = "the operator can, with `kustomize.buildOptions` in argocd-cm \
                        and a restart of the repo-server";
            let finding = Finding::error(Code::BadSetting, message)
                .at(settings.span(Setting::KustomizeBuildOptions))
                .help(help);
            return Err(finding.into());
        }
        options.push(option.clone());
    }

    if inflates_charts(&options) {
        options.extend(cluster::flags(
            "helm-",
            kustomize.kube_version.as_deref(),
            &kustomize.api_versions,
            &settings.environment,
        )?);
    }
    Ok(options)
}

pub fn inflates_charts(options: &[String]) -> bool {
    options
        .iter()
        .any(|option| option.starts_with("--enable-helm"))
}
