//! The capsule view's pictures, as SVG. Each has few elements, since 24 types' cells and links would
//! take a browser long to lay out one by one.

use std::collections::BTreeMap;

use reasonscope_core::extent::Extent;
use reasonscope_core::math::largest;
use reasonscope_models::image_state::RoutingStep;

use super::raster::tint;

/// Activations seldom leave this range, so the routing picture's colours span it.
const FAINTEST: f32 = 0.25;
const BRIGHTEST: f32 = 0.8;
/// A type whose activation varies by less than this has a pale map.
const LEAST_RANGE: f32 = 0.05;
/// The routing picture's units: each type has a column this wide.
const COLUMN: usize = 20;
const PRIMARY_ROW: usize = 8;
const VISUAL_ROW: usize = 140;
/// The width of a link that carries the whole of a capsule.
const THICKEST: f32 = 4.0;
/// A link's share is rounded to so many parts. One that rounds to nothing is left out.
const PARTS: f32 = 200.0;

/// From one type's activation in each cell. The colours span its own range.
pub fn activation_map(activations: &[f32], grid: Extent) -> String {
    let lowest = activations.iter().copied().fold(1.0, f32::min);
    let range = (largest(activations).1 - lowest).max(LEAST_RANGE);
    tint(&Vec::from_iter(activations.iter().map(|it| (it - lowest) / range)), grid)
}

/// A link is as thick as the share of a primary capsule that goes along it.
pub fn routing(&RoutingStep { assigned, activations }: &RoutingStep) -> String {
    let types = activations.len();
    let x = |kind: usize| kind * COLUMN + COLUMN / 2;
    let mut by_share = BTreeMap::<u32, String>::new();
    for (pair, share) in assigned.iter().enumerate() {
        *by_share.entry((share * PARTS) as u32).or_default() +=
            &format!("M{} {PRIMARY_ROW} {} {VISUAL_ROW}", x(pair / types), x(pair % types));
    }
    let links = by_share.range(1..).map(|(&parts, path)| {
        format!(r#"<path d="{path}" stroke-width="{:.2}"/>"#, THICKEST * parts as f32 / PARTS)
    });

    let node = |x: usize, y: usize, radius: f32, activation: f32| {
        let share = ((activation - FAINTEST) / (BRIGHTEST - FAINTEST)).clamp(0.0, 1.0);
        format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" style="--share: {share:.2}"/>"#)
    };
    let nodes = assigned.chunks(types).enumerate().map(|(kind, shares)| {
        format!(
            r#"{}{}<text x="{}" y="{VISUAL_ROW}">{}</text>"#,
            node(x(kind), PRIMARY_ROW, 5.0, shares.iter().sum()),
            node(x(kind), VISUAL_ROW, 7.5, activations[kind]),
            x(kind),
            kind + 1
        )
    });
    format!(
        r#"<svg viewBox="0 0 {} {}" aria-hidden="true">{}</svg>"#,
        types * COLUMN,
        VISUAL_ROW + 10,
        String::from_iter(links.chain(nodes))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_of_one_width_share_a_path_and_an_empty_one_is_left_out() {
        let svg =
            routing(&RoutingStep { assigned: &[0.25, 0.25, 0.0, 1.0], activations: &[0.5; 2] });
        assert!(svg.contains(r#"<path d="M10 8 10 140M10 8 30 140" stroke-width="1.00"/>"#));
        assert!(svg.contains(r#"<path d="M30 8 30 140" stroke-width="4.00"/>"#));
        assert_eq!(svg.matches("<path").count(), 2);
    }
}
