//! Orders and places the slots of the lanes, so that their links are short and few of them cross.

/// A shape, or an arrow where it crosses a lane.
#[derive(Default)]
pub struct Slot {
    pub lane: usize,
    pub room: f64,
    /// Its neighbours to the left, and to the right.
    pub sides: [Vec<usize>; 2],
    /// Its rank in its lane while the lanes are ordered, and then its middle.
    pub y: f64,
}

pub fn join(slots: &mut [Slot], left: usize, right: usize) {
    slots[left].sides[1].push(right);
    slots[right].sides[0].push(left);
}

/// The mean position of some neighbours.
fn mean<'a>(slots: &[Slot], neighbours: impl IntoIterator<Item = &'a usize>) -> Option<f64> {
    let (sum, count) = neighbours
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), &at| {
            (sum + slots[at].y, count + 1.0)
        });
    (count > 0.0).then(|| sum / count)
}

/// Even sweeps go rightwards and look left; odd ones do the opposite.
fn sweep(number: usize, lanes: usize) -> impl Iterator<Item = usize> {
    (0..lanes).map(move |lane| {
        if number.is_multiple_of(2) {
            lane
        } else {
            lanes - 1 - lane
        }
    })
}

fn rank(slots: &mut [Slot], lane: &[usize]) {
    lane.iter()
        .enumerate()
        .for_each(|(rank, &at)| slots[at].y = (rank as f64 + 0.5) / lane.len() as f64);
}

/// Sorts each lane by where its neighbours are, again and again, and keeps the order with the fewest crossings.
pub fn order(slots: &mut [Slot], lanes: &mut Vec<Vec<usize>>, sweeps: usize) {
    lanes.iter().for_each(|lane| rank(slots, lane));
    let mut best = (crossings(slots, lanes), lanes.clone());
    for number in 0..sweeps {
        for lane in sweep(number, lanes.len()) {
            let wanted = |&at: &usize| {
                let sides = &slots[at].sides;
                // Every third sweep looks both ways, which shakes the order out of a rut.
                let other = sides[1 - number % 2].iter().filter(|_| number % 3 == 2);
                let y = mean(slots, sides[number % 2].iter().chain(other));
                (
                    y.or_else(|| mean(slots, sides.iter().flatten()))
                        .unwrap_or(slots[at].y),
                    at,
                )
            };
            let mut sorted: Vec<(f64, usize)> = lanes[lane].iter().map(wanted).collect();
            sorted.sort_by(|one, other| one.0.total_cmp(&other.0));
            lanes[lane] = sorted.into_iter().map(|(_, at)| at).collect();
            rank(slots, &lanes[lane]);
        }
        let count = crossings(slots, lanes);
        if count < best.0 {
            best = (count, lanes.clone());
        }
    }
    *lanes = best.1;
}

fn crossings(slots: &[Slot], lanes: &[Vec<usize>]) -> usize {
    let mut count = 0;
    for pair in lanes.windows(2) {
        // A Fenwick tree, by rank from the bottom, of the ends in the right lane that higher slots have links to.
        let mut tree = vec![0; pair[1].len() + 1];
        let from_bottom =
            |&at: &usize| pair[1].len() - (slots[at].y * pair[1].len() as f64) as usize;
        for ends in pair[0].iter().map(|&at| &slots[at].sides[1]) {
            for end in ends.iter().map(from_bottom) {
                let lower =
                    std::iter::successors(Some(end - 1), |&at| (at > 0).then(|| at & (at - 1)));
                count += lower.map(|at| tree[at]).sum::<usize>();
            }
            for end in ends.iter().map(from_bottom) {
                let above =
                    std::iter::successors(Some(end), |&at| Some(at + (at & at.wrapping_neg())));
                above
                    .take_while(|&at| at <= pair[1].len())
                    .for_each(|at| tree[at] += 1);
            }
        }
    }
    count
}

/// Moves each slot as near to its neighbours as the order of its lane allows.
pub fn place(slots: &mut [Slot], lanes: &[Vec<usize>], sweeps: usize) {
    lanes
        .iter()
        .for_each(|lane| pack(slots, lane, &vec![0.0; lane.len()]));
    for number in 0..sweeps {
        for lane in sweep(number, lanes.len()).map(|lane| &lanes[lane]) {
            let wanted: Vec<f64> = lane
                .iter()
                .filter_map(|&at| mean(slots, slots[at].sides.iter().flatten()))
                .collect();
            pack(slots, lane, &wanted);
        }
    }
}

/// The positions nearest to those wanted at which no slots overlap. Slots that would are moved as one block.
fn pack(slots: &mut [Slot], lane: &[usize], wanted: &[f64]) {
    // Each block's number of slots, and the sum of the shifts that they want from a tightly packed lane.
    let mut blocks: Vec<(usize, f64)> = Vec::new();
    let mut bottom = 0.0;
    for (&at, wanted) in lane.iter().zip(wanted) {
        slots[at].y = bottom + slots[at].room / 2.0;
        bottom += slots[at].room;
        let mut block = (1, wanted - slots[at].y);
        while let Some(above) =
            blocks.pop_if(|above| above.1 / above.0 as f64 > block.1 / block.0 as f64)
        {
            block = (block.0 + above.0, block.1 + above.1);
        }
        blocks.push(block);
    }
    let shifts = blocks
        .into_iter()
        .flat_map(|(count, sum)| std::iter::repeat_n(sum / count as f64, count));
    lane.iter()
        .zip(shifts)
        .for_each(|(&at, shift)| slots[at].y += shift);
}
