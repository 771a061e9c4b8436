//! Signals that are a frame late, for the large views under the result.

use std::sync::Arc;

use leptos::prelude::*;

use crate::runtime::outcome::Outcome;
use crate::runtime::page::{Page, RunState};
use crate::runtime::painting::after_paint;

/// Starts at the default value.
pub fn a_frame_after<T>(source: Memo<T>) -> Memo<T>
where
    T: Copy + Default + PartialEq + Send + Sync + 'static,
{
    let later = RwSignal::new(T::default());
    Effect::new(move || {
        let value = source.get();
        after_paint(move || _ = later.try_set(value));
    });
    Memo::new(move |_| later.get())
}

/// The outcome, except that a new one is passed on only when its run has stopped loading.
pub fn settled_outcome(page: Page) -> Memo<Option<Arc<Outcome>>> {
    Memo::new_with_compare(
        move |before| match (before, page.state.get()) {
            (Some(before), RunState::Loading) => Option::clone(before),
            _ => page.outcome.get(),
        },
        |before, now| before.map(address) != now.map(address),
    )
}

fn address(outcome: &Option<Arc<Outcome>>) -> Option<*const Outcome> {
    outcome.as_ref().map(Arc::as_ptr)
}
