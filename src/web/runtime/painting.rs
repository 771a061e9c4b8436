//! A browser lays out all that has changed since its last frame in one task. Waiting for a frame between two
//! large changes keeps each task short.

use std::time::Duration;

use futures_channel::mpsc::unbounded;
use leptos::prelude::*;
use leptos::task::spawn_local;

/// A page that is out of sight gets no frames.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// Waits until the page as it stands has been painted.
pub async fn next_paint() {
    let (painted, mut waiting) = unbounded();
    let wake = move || painted.close_channel();
    set_timeout(wake.clone(), LONGEST_WAIT);
    request_animation_frame(move || set_timeout(wake, Duration::ZERO));
    let _: Result<(), _> = waiting.recv().await;
}

pub fn after_paint(act: impl FnOnce() + 'static) {
    spawn_local(async {
        next_paint().await;
        act();
    });
}
