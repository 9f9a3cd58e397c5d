//! Where each shape stands, and where each arrow crosses each lane. Each column is spread over
//! lanes, so that no arrow runs within one.
//!
//! This is Sugiyama's method: an arrow gets a dummy vertex in every lane that it crosses, the
//! vertices of each lane are ordered so that few arrows cross, and then they get their heights.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use index_vec::{IndexVec, index_vec};

use super::labels::further_lines;
use super::ordering::{Vertex, VertexId, Vertices, connect, minimise_crossings, place};
use super::shapes::{ArrowKind, ColumnId, Picture, Shape, ShapeId};

/// How many shapes a lane holds before those without arrows start another. A very full column
/// allows more.
const LANE_CAPACITY: usize = 14;

type Shapes = IndexVec<ShapeId, Shape>;

/// The arrows at one shape.
#[derive(Clone, Default)]
struct Neighbours {
    incoming: usize,
    outgoing: usize,
    /// Its neighbours in its own column that come later.
    later_in_column: Vec<ShapeId>,
}

pub fn assign_lanes(picture: &mut Picture) {
    // Until the last step, a shape's lane counts from the left of its own column.
    let neighbours = neighbours(picture);
    place_after_neighbours(&mut picture.shapes, &neighbours);
    move_towards_dependents(picture, &neighbours);

    let mut members: IndexVec<ColumnId, Vec<ShapeId>> =
        index_vec![Vec::new(); picture.columns.len()];
    for (id, shape) in picture.shapes.iter_enumerated() {
        members[shape.column].push(id);
    }
    let mut first_lane = 0;
    for (column, members) in picture.columns.iter_mut().zip(members) {
        let lane_count = fill_column(&mut picture.shapes, &members, &neighbours);
        for id in members {
            picture.shapes[id].lane += first_lane;
        }
        column.lanes = first_lane..first_lane + lane_count;
        first_lane += lane_count;
    }
}

fn neighbours(picture: &Picture) -> IndexVec<ShapeId, Neighbours> {
    let mut neighbours = index_vec![Neighbours::default(); picture.shapes.len()];
    for arrow in &picture.arrows {
        neighbours[arrow.to].incoming += 1;
        neighbours[arrow.from].outgoing += 1;
        if picture.shapes[arrow.from].column == picture.shapes[arrow.to].column {
            let earlier = arrow.from.min(arrow.to);
            let later = arrow.from.max(arrow.to);
            neighbours[earlier].later_in_column.push(later);
        }
    }
    neighbours
}

/// Gives each shape the first lane that is to the right of its earlier neighbours.
fn place_after_neighbours(shapes: &mut Shapes, neighbours: &IndexVec<ShapeId, Neighbours>) {
    for id in shapes.indices() {
        for &later in &neighbours[id].later_in_column {
            shapes[later].lane = shapes[later].lane.max(shapes[id].lane + 1);
        }
    }
}

/// Where that shortens the arrows, a shape moves up to those that need it.
fn move_towards_dependents(picture: &mut Picture, neighbours: &IndexVec<ShapeId, Neighbours>) {
    let shapes = &mut picture.shapes;
    let mut last_lane: IndexVec<ColumnId, usize> = index_vec![0; picture.columns.len()];
    for shape in shapes.iter() {
        last_lane[shape.column] = last_lane[shape.column].max(shape.lane);
    }
    for (id, neighbours) in neighbours.iter_enumerated().rev() {
        if neighbours.outgoing == 0 || neighbours.outgoing < neighbours.incoming {
            continue;
        }
        let later = neighbours.later_in_column.iter();
        shapes[id].lane = match later.map(|&later| shapes[later].lane).min() {
            Some(nearest) => nearest - 1,
            None => last_lane[shapes[id].column],
        };
    }
}

/// Sorts by height, and then from the left.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LaneHeight {
    height: usize,
    lane: usize,
}

/// Puts each shape without arrows into the column's lowest lane. Returns the number of lanes.
fn fill_column(
    shapes: &mut Shapes,
    members: &[ShapeId],
    neighbours: &IndexVec<ShapeId, Neighbours>,
) -> usize {
    let capacity = LANE_CAPACITY.max(2 * members.len().isqrt());
    let mut lane_count = members.len().div_ceil(capacity);
    for &id in members {
        lane_count = lane_count.max(shapes[id].lane + 1);
    }

    let mut heights = vec![0; lane_count];
    let mut isolated = Vec::new();
    for &id in members {
        if neighbours[id].incoming == 0 && neighbours[id].outgoing == 0 {
            isolated.push(id);
        } else {
            heights[shapes[id].lane] += 1;
        }
    }
    if isolated.is_empty() {
        // Nothing would fill the extra lanes of a crowded column.
        let last_used = heights.iter().rposition(|&height| height > 0);
        return last_used.unwrap_or(0) + 1;
    }

    let mut lowest_first = BinaryHeap::new();
    for (lane, height) in heights.into_iter().enumerate() {
        lowest_first.push(Reverse(LaneHeight { height, lane }));
    }
    isolated.sort_by_key(|&id| shapes[id].sort_key());
    for id in isolated {
        if let Some(Reverse(mut lowest)) = lowest_first.pop() {
            shapes[id].lane = lowest.lane;
            lowest.height += 1;
            lowest_first.push(Reverse(lowest));
        }
    }
    lane_count
}

/// The height of a shape with a title and a subtitle, and that of each further line.
pub const SHAPE_HEIGHT: f64 = 44.0;
pub const LINE_HEIGHT: f64 = 20.0;
const SHAPE_GAP: f64 = 14.0;
/// The room that a passing arrow takes in a lane.
const ARROW_ROOM: f64 = 9.0;
/// How many lane crossings get room of their own. Past that, arrows run straight, behind the
/// shapes.
const MAX_LANES_CROSSED: usize = 100_000;
const MAX_SWEEPS: usize = 24;
/// Vertices and edges visited, past which a large picture makes do with fewer sweeps.
const MAX_EFFORT: usize = 1_000_000;

pub struct Layout {
    /// The middle of each shape.
    pub shape_y: IndexVec<ShapeId, f64>,
    /// For each arrow, from left to right: where it crosses the lanes between its ends.
    pub routes: Vec<Vec<Waypoint>>,
    /// For each lane, the greatest rise or fall of an arrow on its way to the next.
    pub climbs: Vec<f64>,
    pub height: f64,
}

pub struct Waypoint {
    pub lane: usize,
    pub y: f64,
}

impl Layout {
    pub fn of(picture: &Picture) -> Self {
        let mut graph = LayeredGraph::of_shapes(picture);
        let routes = graph.add_arrows(picture);
        let isolated = graph.take_isolated();

        let effort_per_sweep = graph.vertices.len() + picture.arrows.len() + 1;
        let sweeps = (MAX_EFFORT / effort_per_sweep).clamp(2, MAX_SWEEPS);
        minimise_crossings(&mut graph.vertices, &mut graph.lanes, sweeps);
        place(&mut graph.vertices, &graph.lanes, sweeps);
        graph.move_top_to_zero();
        let height = graph.stack_below(&isolated);

        let shapes = picture.shapes.indices();
        Self {
            shape_y: shapes.map(|id| graph.rounded_y(vertex_of(id))).collect(),
            routes: routes.iter().map(|route| graph.waypoints(route)).collect(),
            climbs: graph.climbs(),
            height: height.ceil(),
        }
    }
}

pub fn shape_height(shape: &Shape) -> f64 {
    SHAPE_HEIGHT + LINE_HEIGHT * further_lines(shape).len() as f64
}

/// The first vertices are the shapes, in their order. The dummies follow.
fn vertex_of(shape: ShapeId) -> VertexId {
    VertexId::new(shape.index())
}

/// Arrows that look alike and have come the same way share their next dummy.
#[derive(PartialEq, Eq, Hash)]
struct Bundle {
    previous: VertexId,
    kind: ArrowKind,
    points_right: bool,
}

struct LayeredGraph {
    vertices: Vertices,
    /// The vertices of each lane, from the top.
    lanes: Vec<Vec<VertexId>>,
}

impl LayeredGraph {
    fn of_shapes(picture: &Picture) -> Self {
        let mut vertices = Vertices::new();
        for shape in &picture.shapes {
            vertices.push(Vertex::new(shape.lane, shape_height(shape) + SHAPE_GAP));
        }
        let mut lanes = Vec::new();
        for shapes in picture.shapes_by_lane() {
            lanes.push(shapes.into_iter().map(vertex_of).collect());
        }
        Self { vertices, lanes }
    }

    /// Returns the dummies of each arrow, from left to right.
    fn add_arrows(&mut self, picture: &Picture) -> Vec<Vec<VertexId>> {
        let mut dummies: HashMap<Bundle, VertexId> = HashMap::new();
        let mut budget = MAX_LANES_CROSSED;
        let mut routes = Vec::new();
        for arrow in &picture.arrows {
            let (left, right) = picture.left_and_right(arrow);
            let crossed = picture.shapes[left].lane + 1..picture.shapes[right].lane;
            if crossed.len() > budget {
                routes.push(Vec::new());
                continue;
            }
            budget -= crossed.len();

            let mut route = Vec::new();
            let mut previous = vertex_of(left);
            for lane in crossed {
                let bundle = Bundle {
                    previous,
                    kind: arrow.kind,
                    points_right: arrow.from == left,
                };
                let dummy = *dummies
                    .entry(bundle)
                    .or_insert_with(|| self.add_dummy(lane, previous));
                route.push(dummy);
                previous = dummy;
            }
            connect(&mut self.vertices, previous, vertex_of(right));
            routes.push(route);
        }
        routes
    }

    fn add_dummy(&mut self, lane: usize, previous: VertexId) -> VertexId {
        let dummy = self.vertices.push(Vertex::new(lane, ARROW_ROOM));
        self.lanes[lane].push(dummy);
        connect(&mut self.vertices, previous, dummy);
        dummy
    }

    /// Takes the shapes without arrows out of each lane, where they would only be in the way.
    fn take_isolated(&mut self) -> Vec<Vec<VertexId>> {
        let mut isolated = Vec::new();
        for lane in &mut self.lanes {
            let taken = lane.extract_if(.., |id| self.vertices[*id].is_isolated());
            isolated.push(taken.collect());
        }
        isolated
    }

    fn move_top_to_zero(&mut self) {
        let mut top = f64::INFINITY;
        for &id in self.lanes.iter().flatten() {
            let vertex = &self.vertices[id];
            top = top.min(vertex.y - vertex.height / 2.0);
        }
        for &id in self.lanes.iter().flatten() {
            self.vertices[id].y -= top;
        }
    }

    /// Puts the shapes without arrows below the rest of their lanes. Returns the height of all.
    fn stack_below(&mut self, isolated: &[Vec<VertexId>]) -> f64 {
        let mut height: f64 = 0.0;
        for (lane, isolated) in self.lanes.iter().zip(isolated) {
            let mut bottom = match lane.last() {
                Some(&id) => self.vertices[id].y + self.vertices[id].height / 2.0,
                None => 0.0,
            };
            for &id in isolated {
                let vertex = &mut self.vertices[id];
                vertex.y = bottom + vertex.height / 2.0;
                bottom += vertex.height;
            }
            height = height.max(bottom);
        }
        height
    }

    fn climbs(&self) -> Vec<f64> {
        let mut climbs = vec![0.0; self.lanes.len()];
        for vertex in &self.vertices {
            for &next in &vertex.right {
                let climb = (self.vertices[next].y - vertex.y).abs();
                climbs[vertex.lane] = climb.max(climbs[vertex.lane]);
            }
        }
        climbs
    }

    fn waypoints(&self, route: &[VertexId]) -> Vec<Waypoint> {
        let mut waypoints = Vec::new();
        for &id in route {
            waypoints.push(Waypoint {
                lane: self.vertices[id].lane,
                y: self.rounded_y(id),
            });
        }
        waypoints
    }

    fn rounded_y(&self, id: VertexId) -> f64 {
        self.vertices[id].y.round()
    }
}
