//! Reads an SVG of `graph` back.

use roxmltree::{Document, Node};

#[derive(Debug)]
pub struct Picture {
    pub columns: Vec<Figure>,
    pub shapes: Vec<Figure>,
    /// The names of its ends, and its classes.
    pub arrows: Vec<(String, String, String)>,
}

#[derive(Debug)]
pub struct Figure {
    pub name: String,
    pub class: String,
    pub objects: Vec<String>,
    /// Left, top, right and bottom.
    pub sides: [f64; 4],
    number: Option<String>,
}

impl Picture {
    pub fn object_count(&self) -> usize {
        self.shapes.iter().map(|shape| shape.objects.len()).sum()
    }

    #[track_caller]
    pub fn read(svg: &str) -> Self {
        let document = Document::parse(svg).unwrap();
        let class = |node: &Node| node.attribute("class").unwrap_or_default().to_owned();
        let figures = |sort: &str| -> Vec<Figure> {
            let groups = document
                .descendants()
                .filter(|node| class(node).split(' ').next() == Some(sort));
            groups.map(figure).collect()
        };
        let shapes = figures("shape");
        let names: std::collections::HashMap<_, _> = shapes
            .iter()
            .map(|one| (one.number.as_deref(), &one.name))
            .collect();
        let arrow = |path: Node| {
            let [from, to] =
                ["data-from", "data-to"].map(|end| names[&path.attribute(end)].clone());
            (from, to, class(&path))
        };
        let arrows = document
            .descendants()
            .filter(|node| node.has_attribute("data-from"))
            .map(arrow)
            .collect();
        Self {
            columns: figures("column"),
            shapes,
            arrows,
        }
    }

    /// The names of the shapes that have a class, sorted.
    pub fn shapes_with(&self, class: &str) -> Vec<&str> {
        sorted(
            self.shapes
                .iter()
                .filter(|shape| shape.class.contains(class))
                .map(|shape| shape.name.as_str()),
        )
    }

    /// The same for arrows, each as `from>to`.
    pub fn arrows_with(&self, class: &str) -> Vec<String> {
        sorted(
            self.arrows
                .iter()
                .filter(|arrow| arrow.2.contains(class))
                .map(|(from, to, _)| format!("{from}>{to}")),
        )
    }

    /// The heading of the column that a shape lies in.
    #[track_caller]
    pub fn column_of(&self, shape: &Figure) -> &str {
        let holds =
            |column: &&Figure| column.sides[0] < shape.sides[0] && shape.sides[2] < column.sides[2];
        &self.columns.iter().find(holds).unwrap().name
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

fn figure(group: Node) -> Figure {
    let child = |name: &str| group.children().find(|child| child.has_tag_name(name));
    let text = |name| {
        child(name)
            .and_then(|child| child.text())
            .unwrap_or_default()
    };
    let rect = group
        .children()
        .rfind(|child| child.has_tag_name("rect"))
        .unwrap();
    let [x, y, width, height] = ["x", "y", "width", "height"]
        .map(|name| rect.attribute(name).unwrap().parse::<f64>().unwrap());
    Figure {
        name: text("text").to_owned(),
        class: group.attribute("class").unwrap().to_owned(),
        objects: text("title").lines().map(str::to_owned).collect(),
        sides: [x, y, x + width, y + height],
        number: group.attribute("data-shape").map(str::to_owned),
    }
}
