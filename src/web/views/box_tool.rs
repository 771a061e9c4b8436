//! Boxes that the visitor draws on the image, by pointer or by keyboard.

use glam::Vec2;
use leptos::ev;
use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_engine::experiment::MAX_BOXES;

use crate::runtime::keyboard_focus::focus_on;
use crate::runtime::page::Page;
use crate::state::image_source::{Annotation, ImageSource};
use crate::state::run_config::RunConfig;
use crate::views::widgets::{arrow, capture, is_delete, pixel_under};

/// As shares of the image's longer side: a key's step, the shortest drag, the reach of the corner that
/// resizes a box, and a new box's side.
const NUDGE: f32 = 1.0 / 80.0;
const SHORTEST_DRAG: f32 = 1.0 / 60.0;
const GRIP: f32 = 1.0 / 40.0;
const NEW_SIDE: f32 = 1.0 / 6.0;

#[derive(Clone, Copy, PartialEq)]
pub enum BoxKind {
    Cover,
    Truth,
    /// There is only one, so a new one replaces it.
    Crop,
}

impl BoxKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Cover => "cover",
            Self::Truth => "true box",
            Self::Crop => "crop",
        }
    }

    fn boxes(self, page: Page) -> Vec<Bounds> {
        page.config.with(|config| match self {
            Self::Cover => config.experiment.covers.clone(),
            Self::Truth => config.source.drawn_boxes().into(),
            Self::Crop => Vec::from_iter(page.crop()),
        })
    }

    fn set(self, page: Page, new: Vec<Bounds>) {
        if self == Self::Crop {
            return page.set_crop(new.last().copied());
        }
        page.try_change(|RunConfig { source, experiment, .. }| {
            anyhow::ensure!(new.len() <= MAX_BOXES, "the limit is {MAX_BOXES} boxes");
            match (self, source) {
                (Self::Truth, ImageSource::Upload(_, Annotation::Boxes(boxes))) => *boxes = new,
                _ => experiment.covers = new,
            }
            Ok(())
        });
    }

    /// The changes of one drag, or of one held key, are undone together.
    fn change(self, page: Page, change: impl FnOnce(&mut Vec<Bounds>)) {
        let (mut before, mut after) = (self.boxes(page), self.boxes(page));
        change(&mut after);
        if !self.can_undo(page) {
            page.box_changes.write().clear();
        } else if !page.is_settled() {
            [before, _] = page.box_changes.write().pop().expect("there is a change to undo");
        }
        self.set(page, after);
        let after = self.boxes(page);
        page.box_changes.write().extend((before != after).then_some([before, after]));
    }

    fn can_undo(self, page: Page) -> bool {
        page.box_changes.read().last().is_some_and(|[_, after]| *after == self.boxes(page))
    }

    pub fn undo(self, page: Page) {
        if let Some([before, _]) =
            self.can_undo(page).then(|| page.box_changes.write().pop()).flatten()
        {
            self.set(page, before);
        }
    }

    pub fn add(self, page: Page, bounds: Bounds) {
        self.change(page, |boxes| boxes.push(bounds));
    }

    fn remove(self, page: Page, index: usize) {
        self.change(page, |boxes| drop(boxes.drain(index..=index)));
        focus_on("add-box".to_owned());
    }
}

fn image_size(page: Page) -> [u32; 2] {
    page.config.read().source.upload().map_or([WIDTH, HEIGHT], |upload| upload.stored.size())
}

fn vector([x, y]: [u32; 2]) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

/// The box between two corners, cut to the image. It keeps a pixel.
fn between([a, b]: [Vec2; 2], size: [u32; 2]) -> Bounds {
    let from = a.min(b).round().clamp(Vec2::ZERO, vector(size) - 1.0);
    let extent = a.max(b).round().clamp(from + 1.0, vector(size)) - from;
    Bounds([from.x, from.y, extent.x, extent.y].map(|pixels| pixels as u32))
}

/// The box with its far corner moved, or else with both. It stays in the image.
fn adjusted(bounds: Bounds, by: Vec2, resizes: bool, size: [u32; 2]) -> Bounds {
    let [from, to] = bounds.corners();
    let corners = match resizes {
        true => [from, (to + by).max(from + 1.0)],
        false => {
            let by = by.min(vector(size) - to).max(-from);
            [from + by, to + by]
        }
    };
    between(corners, size)
}

#[component]
pub fn BoxLayer(page: Page, kind: BoxKind) -> impl IntoView {
    let size = Memo::new(move |_| image_size(page));
    let length = move |share: f32| share * vector(size.get()).max_element();
    let boxes = Memo::new(move |_| kind.boxes(page));
    let corners = RwSignal::new(None::<[Vec2; 2]>);

    // A box that is being dragged: its index, how it was, and where the pointer took it.
    let grip = StoredValue::new(None::<(usize, Bounds, Vec2)>);
    let adjust = move |index: usize, bounds: Bounds| {
        kind.change(page, |boxes| boxes[index] = bounds);
        page.hold();
    };

    let begin = move |event: ev::PointerEvent| {
        if event.button() == 0 {
            capture(&event);
            let Some(pixel) = pixel_under(&event, size.get()) else { return };
            let holds = |bounds: &Bounds| {
                let [from, to] = bounds.corners();
                pixel.cmpge(from).all() && pixel.cmple(to + length(NUDGE)).all()
            };
            let held = boxes.read().iter().rposition(holds);
            grip.set_value(held.map(|index| (index, boxes.get()[index], pixel)));
            corners.set(held.is_none().then_some([pixel; 2]));
        }
    };
    let stretch = move |event: ev::PointerEvent| {
        let pixel = pixel_under(&event, size.get());
        if let Some(([start, _], pixel)) = corners.get().zip(pixel) {
            corners.set(Some([start, pixel]));
        } else if let Some(((index, bounds, start), pixel)) = grip.get_value().zip(pixel) {
            let resizes = start.distance(bounds.corners()[1]) < length(GRIP);
            adjust(index, adjusted(bounds, pixel - start, resizes, size.get()));
        }
    };
    let finish = move |_| match corners.try_update(Option::take).flatten() {
        Some([a, b]) if a.distance(b) >= length(SHORTEST_DRAG) => {
            kind.add(page, between([a, b], size.get()))
        }
        Some([pixel, _])
            if kind == BoxKind::Cover && !page.selection().model.capabilities.as_published =>
        {
            page.force_onto(Some(pixel.as_uvec2().into()))
        }
        _ => {}
    };
    let key = move |event: ev::KeyboardEvent, index: usize| {
        if let Some(direction) = arrow(&event) {
            event.prevent_default();
            let by = direction * length(NUDGE).ceil();
            adjust(index, adjusted(boxes.get()[index], by, event.shift_key(), size.get()));
        } else if is_delete(&event) {
            kind.remove(page, index);
        }
    };
    let drawn = move |index: usize| {
        let side = move |side: usize| move || boxes.read().get(index).map(|bounds| bounds.0[side]);
        let corner = move |axis: usize| move || Some(boxes.read().get(index)?.corners()[1][axis]);
        let label = format!(
            "{} {}. Arrow keys move it, with Shift they resize it, and Delete removes it",
            kind.noun(),
            index + 1
        );
        view! {
            <rect
                id=format!("box-{index}") tabindex="0" role="img" aria-label=label
                x=side(0) y=side(1) width=side(2) height=side(3)
                on:keydown=move |event| key(event, index)
            />
            <circle cx=corner(0) cy=corner(1) r=move || length(GRIP) / 2.0 />
        }
    };
    let veil = move || {
        let Bounds([x, y, width, height]) =
            *boxes.read().first().filter(|_| kind == BoxKind::Crop)?;
        let [across, down] = size.get();
        Some(view! { <path d=format!("M0 0h{across}v{down}H0zM{x} {y}v{height}h{width}V{y}z") /> })
    };
    let in_progress = move || {
        let Bounds([x, y, width, height]) = between(corners.get()?, size.get());
        Some(view! { <rect x=x y=y width=width height=height /> })
    };
    view! {
        <svg
            class=format!("box-layer {}", kind.noun().replace(' ', "-"))
            viewBox=move || format!("0 0 {} {}", size.get()[0], size.get()[1])
            on:pointerdown=begin on:pointermove=stretch on:pointerup=finish
            on:pointercancel=move |_| corners.set(None)
            on:lostpointercapture=move |_| grip.set_value(None)
        >
            {veil}
            <For each=move || 0..boxes.read().len() key=|index| *index children=drawn />
            {in_progress}
        </svg>
    }
}

/// A button that adds a box for the keyboard to place, and one to remove each box.
pub fn box_buttons(page: Page, kind: BoxKind) -> impl IntoView {
    let count = Memo::new(move |_| kind.boxes(page).len());
    let add = move |_| {
        let size = image_size(page);
        let (middle, reach) = (vector(size) / 2.0, NEW_SIDE / 2.0 * vector(size).max_element());
        focus_on(format!("box-{}", count.get()));
        kind.add(page, between([middle - reach, middle + reach], size));
    };
    let remover = move |index: usize| {
        let name = format!("{} {}", kind.noun(), index + 1);
        view! {
            <button class="chip current" aria-label=format!("Remove {name}") on:click=move |_| kind.remove(page, index)>
                {format!("{name} ×")}
            </button>
        }
    };
    let about = "Arrow keys then move it, and with Shift they resize it";
    view! {
        <button id="add-box" title=about on:click=add>{format!("Add a {}", kind.noun())}</button>
        <button aria-disabled=move || (!kind.can_undo(page)).to_string() on:click=move |_| kind.undo(page)>"Undo"</button>
        {move || (0..count.get()).map(remover).collect_view()}
    }
}
