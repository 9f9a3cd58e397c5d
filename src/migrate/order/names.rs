//! The shortest reference that means one object, and will go on meaning it.

use crate::app::resolve::{Question, Resolver};
use crate::app::{App, Resource};
use crate::declare::reference::{self, Reference};
use crate::graph::ItemId;
use crate::migrate::refusal::Refusal;
use crate::settings::MissingRefs;

/// What Helm calls a release that has no name.
const NO_RELEASE: &str = "release-name";

pub struct Names<'a> {
    app: &'a App,
    resolver: Resolver<'a>,
}

impl<'a> Names<'a> {
    pub fn new(app: &'a App) -> Self {
        let resolver = Resolver::new(&app.catalog, MissingRefs::Error);
        Self { app, resolver }
    }

    /// The reference by which another object is to name the target.
    pub fn reference(&mut self, target: ItemId, asker: ItemId) -> Result<String, Refusal> {
        self.find(target, Some(asker), |_| true)
    }

    /// The reference by which a new key of `objects` in the settings file is to name the target.
    pub fn key(&mut self, target: ItemId) -> Result<String, Refusal> {
        let taken = &self.app.settings.order.objects;
        self.find(target, None, |text| {
            taken.iter().all(|it| it.reference != text)
        })
    }

    fn find(
        &mut self,
        target: ItemId,
        asker: Option<ItemId>,
        is_free: impl Fn(&str) -> bool,
    ) -> Result<String, Refusal> {
        let resource = &self.app[target];
        let lacks_release =
            self.app.settings.context.name.is_none() && resource.written_name.contains(NO_RELEASE);
        for text in spellings(resource, lacks_release) {
            if is_free(&text) && self.means(&text, asker, target) {
                return Ok(text);
            }
        }
        let help = if lacks_release {
            "give the app's real name, with `--app-name` or `--application`"
        } else if resource.written_name.contains([' ', ',', '/']) {
            "a reference can't hold a space, a comma or a slash; rename the object"
        } else if resource.namespace.as_deref() == Some("") {
            "give the app's destination, with `--namespace` or `--application`"
        } else {
            "give it a name of its own"
        };
        let message = format!("no reference fits {} alone", resource.label);
        Err(Refusal::new(message, help))
    }

    fn means(&mut self, text: &str, asker: Option<ItemId>, target: ItemId) -> bool {
        let question = Question {
            lead_in: "",
            text,
            span: None,
            asker,
        };
        let reference = Reference::parse(text);
        reference::items(text).eq([text])
            && *self
                .resolver
                .require(&reference, &question, &mut Vec::new())
                == [target]
    }
}

fn spellings(resource: &Resource, lacks_release: bool) -> Vec<String> {
    let name = resource.written_name.as_str();
    let names = if lacks_release {
        // Charts often leave out a release's name that their own repeats.
        let without_dash = name.replace(&format!("{NO_RELEASE}-"), "*");
        [&without_dash, name].map(|it| it.replace(NO_RELEASE, "*"))
    } else {
        // The hash changes with the content.
        [resource.unhashed_name().unwrap_or(name), name].map(str::to_owned)
    };
    let (group, kind, namespace) = (&resource.group, &resource.kind, resource.scope());
    let label = resource.label.strip_suffix(name).unwrap_or_default();
    let mut prefixes = vec![label.to_owned(), format!("{group}/{kind}/")];
    if !namespace.is_empty() {
        prefixes.push(format!("{group}/{kind}/{namespace}/"));
    }
    let mut spellings = Vec::new();
    for name in names {
        spellings.extend(prefixes.iter().map(|prefix| format!("{prefix}{name}")));
    }
    spellings
}
