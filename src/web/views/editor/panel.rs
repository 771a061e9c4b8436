//! The editor's buttons and menus.

use leptos::prelude::*;
use reasonscope_data::clevr::attributes::{Attribute, Value, full_name};

use crate::runtime::export::download;
use crate::runtime::page::FileTask;
use crate::state::{arranging, scenes_file};
use crate::views::editor::history::Editor;
use crate::views::widgets::{file_button, options};

/// A cube looks the same after four of these.
const TURN: f32 = std::f32::consts::FRAC_PI_8;

#[component]
pub fn EditorPanel(editor: Editor) -> impl IntoView {
    let page = editor.page;
    let values = Memo::new(move |_| Some(editor.scene()?.objects.get(editor.chosen.get())?.values));
    let has_no_object = move || values.read().is_none();
    let has_no_scene = move || editor.scene().is_none();

    let objects = Memo::new(move |_| {
        let objects = editor.scene().map(|scene| scene.objects.clone()).unwrap_or_default();
        Vec::from_iter(
            (0..)
                .zip(objects)
                .map(|(index, it): (usize, _)| (index.to_string(), full_name(it.values))),
        )
    });
    let choose = move |event| editor.chosen.set(event_target_value(&event).parse().unwrap_or(0));
    let chosen = Signal::derive(move || editor.chosen.get().to_string());
    let menu = move |attribute: Attribute| {
        let current = move || values.get().map(|v| v[attribute as usize].name().to_owned());
        let names =
            attribute.values().iter().map(|value| (value.name().into(), value.name().into()));
        let restyle = move |event| {
            if let Some(value) = Value::from_name(&event_target_value(&event)) {
                editor.edit_or_show_error(|scene| {
                    arranging::restyle(scene, editor.chosen.get(), value)
                });
            }
        };
        // A refusal shows a notice, and must put the menu back too.
        let current = Signal::derive(move || page.notice.with(|_| current().unwrap_or_default()));
        view! {
            <select aria-label=format!("Its {}", attribute.name()) disabled=has_no_object on:change=restyle>
                {options(names.collect(), current)}
            </select>
        }
    };
    let turn = move |_| {
        editor.edit_or_show_error(|scene| {
            scene.objects[editor.chosen.get()].rotation += TURN;
            Ok(())
        })
    };
    let is_round = move || values.get().is_none_or(|values| !values.contains(&Value::Cube));
    let save = move |_| {
        if let Some(scene) = editor.scene() {
            download(
                &format!("{}.json", scenes_file::name(&scene)),
                scenes_file::write(&scene).as_bytes(),
                "application/json",
            );
        }
    };
    let hint = move || match has_no_scene() {
        true => {
            "An uploaded image cannot be edited. Start from a random scene, a file or the gallery."
        }
        false => {
            "Drag an object, or choose it in the first menu. The arrow keys move the ringed one, and the menus restyle it."
        }
    };

    view! {
        <div class="panel">
            <div class="row" role="group" aria-label="The chosen object">
                <select aria-label="Object" disabled=has_no_scene on:change=choose>{move || options(objects.get(), chosen)}</select>
                {Attribute::ALL.map(menu)}
                <button disabled=is_round on:click=turn>"Turn"</button>
                <button disabled=has_no_object on:click=move |_| editor.delete(editor.chosen.get())>"Delete"</button>
            </div>
            <div class="row" role="group" aria-label="The scene">
                <button disabled=has_no_scene on:click=move |_| editor.add()>"Add an object"</button>
                <button on:click=move |_| editor.shuffle()>"Random scene"</button>
                <button aria-disabled=move || (!editor.can_undo()).to_string() on:click=move |_| editor.undo()>"Undo"</button>
                <button aria-disabled=move || (!editor.can_redo()).to_string() on:click=move |_| editor.redo()>"Redo"</button>
                <button disabled=has_no_scene on:click=save>"Save"</button>
                {file_button("Open", ".json", move |file| page.enqueue(FileTask::SceneToEdit(file)))}
            </div>
            <p class="hint">{hint}</p>
        </div>
    }
}
