//! `install-tools LIST PREFIX` installs the conda-forge packages that a file lists into a
//! directory. `scripts/with-tools` runs it where there is no conda client.
//!
//! It heeds `HTTPS_PROXY` and `NO_PROXY`; the system's certificates, `SSL_CERT_FILE` and
//! `SSL_CERT_DIR`; and the settings of conda that `settings.rs` names.

mod settings;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use rattler::install::Installer;
use rattler_conda_types::{
    Channel, GenericVirtualPackage, MatchSpec, ParseStrictness, RepoDataRecord, Subdir,
};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackage, VirtualPackageOverrides};
use reqwest::{Certificate, Client};

use settings::Settings;

/// A proxy may drop connections if all the packages are asked for at once.
const MAX_REQUESTS: usize = 4;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [list, prefix] = arguments.as_slice() else {
        bail!("usage: install-tools LIST PREFIX");
    };
    let settings = Settings::read()?;
    let client = client(&settings)?;
    let records = solve(read_list(list)?, settings.channel()?, &client).await?;

    eprintln!("Installing {} packages.", records.len());
    let installed = Installer::new()
        .with_download_client(client)
        .with_max_concurrent_requests(MAX_REQUESTS)
        // Graphviz finds its plugins in such a script.
        .with_execute_link_scripts(true)
        .install(std::path::absolute(prefix)?, records)
        .await?;
    if let Some(scripts) = installed.post_link_script_result {
        let failed = scripts?.failed_packages;
        ensure!(failed.is_empty(), "the scripts of {failed:?} failed");
    }
    Ok(())
}

fn read_list(path: &Path) -> Result<Vec<MatchSpec>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))?;
    let mut specs = Vec::new();
    for line in text.lines().map(str::trim) {
        if !line.is_empty() && !line.starts_with('#') {
            let spec = MatchSpec::from_str(line, ParseStrictness::Lenient);
            specs.push(spec.with_context(|| format!("`{line}` names no package"))?);
        }
    }
    Ok(specs)
}

#[expect(deprecated, reason = "ring builds in seconds, and aws-lc in minutes")]
fn client(settings: &Settings) -> Result<Client> {
    // It fails only if there is a provider already.
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
    // Unpacking is slow enough to stall the other downloads of a shared connection.
    let mut builder = Client::builder().http1_only();
    if let Some(path) = settings.certificates() {
        let bundle = fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
        builder = builder.tls_certs_merge(Certificate::from_pem_bundle(&bundle)?);
    }
    Ok(builder.build()?)
}

/// The packages, with all that they need on this machine.
async fn solve(
    specs: Vec<MatchSpec>,
    channel: Channel,
    client: &Client,
) -> Result<Vec<RepoDataRecord>> {
    let platform = Subdir::current().context("conda-forge has no packages for this platform")?;
    let index = Gateway::builder()
        .with_client(client.clone())
        .with_max_concurrent_requests(MAX_REQUESTS)
        .finish()
        .query([channel], [platform, Subdir::NoArch], specs.clone())
        .recursive(true)
        .await
        .context("can't read the index of conda-forge; CONDA_CHANNEL_ALIAS can name a mirror")?;
    let machine = VirtualPackage::detect(&VirtualPackageOverrides::from_env(), None)?;
    let task = SolverTask {
        specs,
        virtual_packages: machine
            .into_iter()
            .map(GenericVirtualPackage::from)
            .collect(),
        ..SolverTask::from_iter(&index.repodata)
    };
    Ok(resolvo::Solver.solve(task)?.records)
}
