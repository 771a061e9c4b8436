//! A learning curve, as SVG that holds only numbers.

const WIDTH: f32 = 300.0;
const HEIGHT: f32 = 150.0;
/// Room for the axes' numbers: left, top, right and bottom.
const MARGINS: [f32; 4] = [34.0, 8.0, 18.0, 20.0];

pub struct Chart {
    /// Each has (step, value) points, and is styled as `run-0`, `run-1` and so on.
    pub curves: Vec<Vec<(usize, f32)>>,
    pub last_step: usize,
    /// Whether the values are shares, which are shown in percent.
    pub is_share: bool,
    /// A step to draw a line at.
    pub marked: Option<usize>,
}

impl Chart {
    pub fn svg(&self) -> String {
        let highest = self.curves.iter().flatten().map(|point| point.1).fold(1.0, f32::max).ceil();
        let [left, top, right, bottom] =
            [MARGINS[0], MARGINS[1], WIDTH - MARGINS[2], HEIGHT - MARGINS[3]];
        let x = |step: usize| left + (right - left) * step as f32 / self.last_step.max(1) as f32;
        let y = |value: f32| bottom - (bottom - top) * value / highest;

        let level = |value: f32| {
            let label =
                if self.is_share { format!("{}%", 100.0 * value) } else { value.to_string() };
            let (x, y) = (left - 4.0, y(value));
            format!(
                r#"<path class="level" d="M{left} {y}H{right}"/><text class="value" x="{x}" y="{y}">{label}</text>"#
            )
        };
        let tick = |step: usize| {
            format!(r#"<text class="step" x="{}" y="{}">{step}</text>"#, x(step), HEIGHT - 4.0)
        };
        let curve = |(run, points): (usize, &Vec<(usize, f32)>)| {
            let places = Vec::from_iter(
                points.iter().map(|&(step, value)| format!("{:.1},{:.1}", x(step), y(value))),
            );
            let head = points.last().map(|&(step, value)| {
                format!(r#"<circle r="2.5" cx="{}" cy="{}"/>"#, x(step), y(value))
            });
            format!(
                r#"<g class="run-{run}"><polyline points="{}"/>{}</g>"#,
                places.join(" "),
                head.unwrap_or_default()
            )
        };
        let mark = self
            .marked
            .map(|step| format!(r#"<path class="mark" d="M{} {top}V{bottom}"/>"#, x(step)));
        let parts = ([0.0, highest / 2.0, highest].map(level).into_iter())
            .chain([0, self.last_step / 2, self.last_step].map(tick))
            .chain(mark)
            .chain(self.curves.iter().enumerate().map(curve));
        format!(
            r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">{}</svg>"#,
            String::from_iter(parts)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_runs_from_one_corner_of_the_axes_to_the_other() {
        let chart = Chart {
            curves: vec![vec![(0, 0.0), (50, 3.0)]],
            last_step: 50,
            is_share: false,
            marked: None,
        };
        assert!(chart.svg().contains(r#"points="34.0,130.0 282.0,8.0""#), "{}", chart.svg());
    }
}
