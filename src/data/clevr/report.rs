//! Answers that are read off a selection of objects: their names, their places, or a list.
//!
//! A model gives what its encoder found, and the truth gives what the scene holds.

use glam::Vec2;
use reasonscope_core::wording::{NUMBER_WORDS, listed};

use super::attributes::{Attribute, Value, full_name};
use super::objects::Objects;
use super::places::share_of_picture;
use super::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Report {
    /// "The large yellow sphere".
    Name,
    /// "Large yellow metal sphere".
    Description,
    /// "At the front left".
    Place,
    /// "Three spheres and a cube".
    List,
    /// "Blue and yellow".
    Values(Attribute),
}

/// An object as it is seen.
pub struct Seen {
    /// Indexed by [`Attribute`].
    pub values: [Value; 4],
    /// As shares of the picture's width and height.
    pub center: Vec2,
}

impl Seen {
    pub fn in_scene(scene: &Scene, objects: Objects) -> Vec<Self> {
        let seen =
            |i: usize| Self { values: scene.objects[i].values, center: share_of_picture(scene, i) };
        objects.iter().map(seen).collect()
    }

    fn name(&self) -> String {
        let [size, color, _, shape] = self.values.map(Value::name);
        format!("the {size} {color} {shape}")
    }

    /// Objects stand in a band across the picture, so the thirds of its depth are narrow.
    pub fn place(&self) -> String {
        let Vec2 { x, y } = self.center;
        let side = (x < 0.38).then_some("left").or((x > 0.62).then_some("right"));
        match ((y < 0.35).then_some("back").or((y > 0.56).then_some("front")), side) {
            (Some(depth), Some(side)) => format!("at the {depth} {side}"),
            (Some(depth), None) => format!("at the {depth}"),
            (None, Some(side)) => format!("on the {side}"),
            (None, None) => "in the middle".into(),
        }
    }
}

impl Report {
    #[rustfmt::skip]
    pub const ALL: [Self; 8] = [
        Self::Name, Self::Description, Self::Place, Self::List,
        Self::Values(Attribute::Size), Self::Values(Attribute::Color),
        Self::Values(Attribute::Material), Self::Values(Attribute::Shape),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Description => "description",
            Self::Place => "place",
            Self::List => "list",
            Self::Values(of) => of.name(),
        }
    }

    /// The order of `objects` does not matter.
    pub fn text(self, objects: &[Seen]) -> String {
        let count = |value: Value| objects.iter().filter(|it| it.values.contains(&value)).count();
        let present = |of: Attribute| of.values().iter().copied().filter(|value| count(*value) > 0);
        let each = |say: fn(&Seen) -> String| {
            let mut said = Vec::from_iter(objects.iter().map(say));
            said.sort();
            said
        };
        let parts = match self {
            _ if objects.is_empty() => return "nothing".into(),
            Self::Name => each(Seen::name),
            Self::Description => each(|it| full_name(it.values)),
            Self::Place => each(Seen::place),
            Self::Values(of) => present(of).map(|value| value.name().into()).collect(),
            Self::List => {
                let so_many = |n| present(Attribute::Shape).filter(move |shape| count(*shape) == n);
                let shapes = (1..=objects.len()).rev().flat_map(so_many);
                shapes.map(|shape| counted(count(shape), shape.name())).collect()
            }
        };
        listed(parts, "and")
    }
}

fn counted(count: usize, noun: &str) -> String {
    match NUMBER_WORDS.get(count) {
        _ if count == 1 => format!("a {noun}"),
        Some(word) => format!("{word} {noun}s"),
        None => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::attributes::Value::*;

    #[test]
    fn each_report_covers_every_object() {
        let objects = [
            Seen { values: [Large, Yellow, Metal, Sphere], center: Vec2::new(0.2, 0.7) },
            Seen { values: [Small, Blue, Metal, Cube], center: Vec2::new(0.5, 0.45) },
            Seen { values: [Small, Blue, Rubber, Sphere], center: Vec2::new(0.8, 0.45) },
        ];
        assert_eq!(Report::List.text(&objects), "two spheres and a cube");
        assert_eq!(Report::Values(Attribute::Color).text(&objects), "blue and yellow");
        assert_eq!(
            Report::Place.text(&objects),
            "at the front left, in the middle and on the right"
        );
        assert_eq!(Report::Name.text(&objects[..1]), "the large yellow sphere");
        assert_eq!(Report::Description.text(&objects[1..2]), "small blue metal cube");
        assert_eq!(Report::Name.text(&[]), "nothing");
    }
}
