//! The Dockerfile. `IMAGE_BUILD_FLAGS` goes to `buildah build`, to name other base images.

use crate::common::*;
use crate::support::*;

/// A container that is removed, with its image, when the test ends.
struct Container(String);

impl Drop for Container {
    fn drop(&mut self) {
        for verb in ["rm", "rmi"] {
            run(
                std::process::Command::new("buildah").args([verb, &self.0]),
                None,
            );
        }
    }
}

#[test]
#[ignore = "needs buildah, root and the base images, and compiles the program again"]
fn the_image_renders_as_user_999() {
    let buildah = |line: String| tool(&project(""), &format!("buildah {line}"));
    let container = Container(format!("argocd-dag-test-{}", std::process::id()));
    let (name, flags) = (
        &container.0,
        std::env::var("IMAGE_BUILD_FLAGS").unwrap_or_default(),
    );
    buildah(format!("build --isolation chroot {flags} --tag {name} ."));
    buildah(format!("from --name {name} localhost/{name}"));
    let inside = |flags: &str, command: &str| {
        buildah(format!(
            "run --isolation chroot {flags} {name} -- {command}"
        ))
    };
    assert_eq!(inside("", "id -u").stdout, "999\n");
    assert_eq!(
        inside("", "cat /home/argocd/cmp-server/config/plugin.yaml").stdout,
        read("plugin.yaml")
    );
    assert!(
        inside("", "git --version")
            .stdout
            .starts_with("git version")
    );

    // Not even the user's home is writable, as on a read-only root.
    assert_eq!(inside("", "find /home -writable").stdout, "");
    let generate = |app: &str, parameters: &str| {
        let mount = format!(
            "--volume {}:/_cmp_server/id:ro --workingdir /_cmp_server/id/{app}",
            project("examples").display()
        );
        let variables =
            format!("--env ARGOCD_APP_NAME=shop --env ARGOCD_APP_PARAMETERS={parameters}");
        inside(&format!("{mount} {variables}"), "argocd-dag cmp generate").quiet()
    };
    assert_eq!(
        generate("chart", "null").waves(["Job/shop-migrate", "Deployment/shop-api"]),
        [0, 1]
    );
    let edited = generate(
        "overlay/production",
        r#"[{"name":"kustomize.namePrefix","string":"x-"}]"#,
    );
    assert_eq!(edited.waves(["Job/x-migrate", "Deployment/x-api"]), [1, 2]);
}
