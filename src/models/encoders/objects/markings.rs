//! Scribbles on a training image what people do: letters, frames and lines.

use glam::Vec2;
use reasonscope_core::random::Random;

use super::grid::PIXELS;

type Stroke = [Vec2; 2];

/// `levels` is `[PIXELS.cells(), 3]`. Returns `[PIXELS.cells()]`: where the ink went.
pub fn mark(levels: &mut [f32], random: &mut Random) -> Vec<bool> {
    let mut is_inked = vec![false; PIXELS.cells()];
    for _ in 0..=random.below(4) {
        let ink = [(); 3]
            .map(|()| random.pick(&[0.0, 255.0, 0.0, 255.0, 110.0]) * random.between(0.9, 1.0));
        let ink =
            if ink.iter().all(|level| (90.0..130.0).contains(level)) { [0.0; 3] } else { ink };
        let thickness = random.between(0.7, 2.4);
        for stroke in strokes(random) {
            for (pixel, cover) in pixels_of(stroke, thickness) {
                is_inked[pixel] |= cover > 0.4;
                for (level, ink) in levels[3 * pixel..][..3].iter_mut().zip(ink) {
                    *level += (ink - *level) * cover;
                }
            }
        }
    }
    is_inked
}

fn strokes(random: &mut Random) -> Vec<Stroke> {
    let size = Vec2::new(PIXELS.columns as f32, PIXELS.rows as f32);
    let start = size * Vec2::new(random.between(0.0, 0.9), random.between(0.0, 0.9));
    match random.below(5) {
        0 => vec![[start, start + Vec2::new(random.jitter(60.0), random.jitter(60.0))]],
        1 | 2 => {
            let sides = Vec2::new(random.between(0.8, 1.2), 1.0) * random.between(10.0, 50.0);
            let corner = |at: usize| {
                start + sides * Vec2::from([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]][at % 4])
            };
            (0..4).map(|side| [corner(side), corner(side + 1)]).collect()
        }
        _ => {
            let (height, letters) =
                (random.between(5.0, 18.0), 1 + random.below(8).min(random.below(8)));
            let step = |letter: usize| Vec2::X * 0.8 * height * letter as f32;
            (0..letters).flat_map(|at| letter(start + step(at), height, random)).collect()
        }
    }
}

/// A path among nine points passes for one.
fn letter(corner: Vec2, height: f32, random: &mut Random) -> Vec<Stroke> {
    let count = 3 + random.below(3);
    let mut point =
        || corner + height * Vec2::new(0.28 * random.below(3) as f32, 0.5 * random.below(3) as f32);
    let path = Vec::from_iter((0..count).map(|_| point()));
    path.windows(2).map(|ends| [ends[0], ends[1]]).collect()
}

/// Each pixel that a stroke touches, and how much of it is covered.
fn pixels_of([from, to]: Stroke, thickness: f32) -> impl Iterator<Item = (usize, f32)> {
    let [first, last] =
        [from.min(to) - thickness, from.max(to) + thickness + 1.0].map(|it| it.as_usizevec2());
    let rows = first.y..last.y.min(PIXELS.rows);
    rows.flat_map(move |y| (first.x..last.x.min(PIXELS.columns)).map(move |x| (x, y))).map(
        move |(x, y)| {
            let (offset, line) = (Vec2::new(x as f32, y as f32) - from, to - from);
            let along = (offset.dot(line) / line.length_squared().max(1e-3)).clamp(0.0, 1.0);
            let cover = (thickness + 1.0) / 2.0 - offset.distance(line * along);
            (y * PIXELS.columns + x, cover.clamp(0.0, 1.0))
        },
    )
}
