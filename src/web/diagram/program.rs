//! A program as the network that it becomes: a module for each function, wired as a tree.

use glam::Vec2;
use reasonscope_core::figure::shortened;
use reasonscope_core::trace::Step;

use super::layout::Rectangle;
use super::pictures::{ADVANCE, Moment, rect, text};

const LARGEST_NODE: Vec2 = Vec2::new(96.0, 80.0);
/// A node's label takes this much of its height, in type of this size.
const LABEL: f32 = 14.0;
const FONT_SIZE: f32 = 9.5;

/// Each node's distance from the root, and its place among the branches.
fn places(steps: &[Step]) -> Vec<Vec2> {
    let mut places = vec![Vec2::ZERO; steps.len()];
    for (node, Step { inputs, .. }) in steps.iter().enumerate() {
        places[node].y = match inputs.len() {
            0 => steps[..node].iter().filter(|step| step.inputs.is_empty()).count() as f32,
            count => inputs.iter().map(|&input| places[input].y).sum::<f32>() / count as f32,
        };
    }
    for (node, step) in steps.iter().enumerate().rev() {
        let depth = places[node].x + 1.0;
        step.inputs.iter().for_each(|&input| places[input].x = depth);
    }
    places
}

/// It grows along the area's longer side.
pub fn network(moment: &Moment, area: Rectangle) -> String {
    let (steps, places) = (&moment.trace.steps, places(&moment.trace.steps));
    let last = places.iter().copied().fold(Vec2::ZERO, Vec2::max);
    let turned = |it: Vec2| if area.size.y > area.size.x { Vec2::new(it.y, it.x) } else { it };
    let cell = area.size / turned(last + 1.0);
    let size = (cell - turned(Vec2::new(10.0, 4.0))).clamp(Vec2::splat(4.0), LARGEST_NODE);
    let middle = |node: usize| {
        area.corner + cell * (turned(Vec2::new(last.x - places[node].x, places[node].y)) + 0.5)
    };
    let wires = steps.iter().enumerate().flat_map(|(node, step)| {
        step.inputs.iter().map(move |&input| {
            let (from, to) = (middle(input), middle(node));
            let halfway = (to - from) * turned(Vec2::X) / 2.0;
            let points = [from, from + halfway, to - halfway, to];
            let points = points.map(|point| format!("{:.0},{:.0}", point.x, point.y)).join(" ");
            format!(r#"<polyline class="wire" points="{points}"/>"#)
        })
    });
    let module = |(node, step): (usize, &Step)| {
        let (corner, room) = (middle(node) - size / 2.0, (size.x / FONT_SIZE / ADVANCE) as usize);
        let whole = format!("{} {}", step.short_name(), step.argument);
        let is_too_long = whole.trim_end().chars().count() > room && !step.argument.is_empty();
        let label =
            shortened(if is_too_long { &step.argument } else { whole.trim_end() }, room.max(1));
        let below = Rectangle {
            corner: corner + Vec2::new(3.0, LABEL),
            size: size - Vec2::new(6.0, LABEL + 3.0),
        };
        let picture = match node <= moment.step {
            _ if below.size.min_element() < LABEL => String::new(),
            true => moment.boxed(below, &step.boxes),
            false => rect(below, "slot"),
        };
        let class = if node == moment.step { "node current" } else { "node" };
        let at = corner + Vec2::new(size.x / 2.0, (LABEL - 3.0).min(size.y - 2.0));
        rect(Rectangle { corner, size }, class) + &text(at, "label middle", &label) + &picture
    };
    wires.chain(steps.iter().enumerate().map(module)).collect()
}
