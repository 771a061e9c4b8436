//! A handle on each object, to drag or to move with the arrow keys.

use glam::{Vec2, Vec3Swizzles};
use leptos::ev;
use leptos::prelude::*;
use reasonscope_data::clevr::attributes::full_name;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_data::clevr::scene::{Direction, Scene};

use crate::state::arranging::{place, position_under};
use crate::views::editor::history::Editor;
use crate::views::widgets::{arrow, capture, is_delete, pixel_under};

/// How far a key moves an object along the floor. A small object is 0.7 across.
const NUDGE: f32 = 0.25;

#[component]
pub fn Handles(editor: Editor) -> impl IntoView {
    let count = Memo::new(move |_| editor.scene().map_or(0, |scene| scene.objects.len()));
    view! { <For each=move || 0..count.get() key=|index| *index children=move |index| handle(editor, index) /> }
}

fn handle(editor: Editor, index: usize) -> impl IntoView {
    let scene = move || editor.scene().filter(|scene| index < scene.objects.len());
    let middle = move |scene: &Scene| scene.camera.project(scene.objects[index].center());
    // Where there is no room, the object waits for the pointer to come out on the other side.
    let move_to = move |target: &dyn Fn(&Scene) -> Vec2| {
        let moved = editor.edit(|scene| place(scene, index, target(scene)));
        if moved.is_ok() {
            editor.page.hold();
        }
    };

    // From the pointer to the object's middle, while it is dragged.
    let grip = StoredValue::new(None);
    let grab = move |event: ev::PointerEvent| {
        capture(&event);
        editor.chosen.set(index);
        let held =
            scene().zip(pixel_under(&event, [WIDTH, HEIGHT])).filter(|_| event.button() == 0);
        grip.set_value(held.map(|(scene, pixel)| middle(&scene).xy() - pixel));
    };
    let drag = move |event: ev::PointerEvent| {
        if let Some((grip, pixel)) = grip.get_value().zip(pixel_under(&event, [WIDTH, HEIGHT])) {
            move_to(&|scene| position_under(scene, index, pixel + grip));
        }
    };
    let key = move |event: ev::KeyboardEvent| {
        if let Some(by) = arrow(&event).map(|direction| direction * NUDGE) {
            event.prevent_default();
            move_to(&|scene| {
                let (right, front) = (scene.axis(Direction::Right), scene.axis(Direction::Front));
                scene.objects[index].position + right * by.x + front * by.y
            });
        } else if is_delete(&event) {
            editor.delete(index);
        }
    };

    let style = move || {
        let scene = scene()?;
        let (seen, object) = (middle(&scene), &scene.objects[index]);
        let radius = scene
            .camera
            .project(object.center() + scene.right.extend(0.0).to_vec3a() * object.radius())
            .x
            - seen.x;
        let [left, top, width] =
            [seen.x / WIDTH as f32, seen.y / HEIGHT as f32, 2.5 * radius / WIDTH as f32]
                .map(|share| 100.0 * share);
        // Smaller handles lie on top, so that an object behind another can still be grabbed.
        let layer = (1000.0 / width).round();
        Some(format!("left: {left}%; top: {top}%; width: {width}%; z-index: {layer}"))
    };
    view! {
        <button
            class="handle" id=format!("object-{index}") style=style
            aria-label=move || Some(format!("Move the {}", full_name(scene()?.objects[index].values)))
            aria-pressed=move || (editor.chosen.get() == index).to_string()
            tabindex=move || if editor.chosen.get() == index { 0 } else { -1 }
            on:focus=move |_| editor.chosen.set(index)
            on:pointerdown=grab on:pointermove=drag on:keydown=key
            on:pointerup=move |_| grip.set_value(None)
            on:pointercancel=move |_| grip.set_value(None)
        ></button>
    }
}
