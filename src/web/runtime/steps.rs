//! The step on show, and playing the steps.

use std::time::Duration;

use leptos::prelude::*;
use reasonscope_engine::experiment::Force;

use crate::runtime::page::{Page, RunState};
use crate::state::layout::Focus;

const PLAYBACK_PACE: Duration = Duration::from_millis(1700);

impl Page {
    pub fn last_step(self) -> usize {
        let outcome = self.outcome.get();
        outcome.iter().flat_map(|it| &it.replies).map(|reply| reply.last_step()).max().unwrap_or(0)
    }

    /// The step on show, from 0.
    pub fn step(self) -> usize {
        self.focus.get().step.unwrap_or(usize::MAX).min(self.last_step())
    }

    fn show_step(self, step: usize) {
        let step = (step < self.last_step()).then_some(step);
        self.focus.update(|focus| focus.step = step);
    }

    /// Shows a step by hand, which stops playback.
    pub fn go_to_step(self, step: usize) {
        self.playing.set(false);
        self.show_step(step);
    }

    pub fn move_by(self, steps: isize) {
        self.go_to_step(self.step().saturating_add_signed(steps));
    }

    pub fn play_or_pause(self) {
        if !self.playing.get() && self.step() == self.last_step() {
            self.show_step(0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }

    /// The step on show, or the last one before it that selects objects. A `unique` is passed over, because
    /// forcing it seldom changes the attributes that the next step reads.
    pub fn step_to_force(self) -> usize {
        let Some(outcome) = self.outcome.get() else { return 0 };
        let (reply, shown) = (outcome.latest_run(), self.step());
        let suits =
            |&step: &usize| step == shown || step < shown && reply.step(step).module != "unique";
        reply.forceable_steps().into_iter().rfind(suits).unwrap_or(0)
    }

    /// Forces that step onto the object nearest to `pixel`. None lets it go again.
    pub fn force_onto(self, pixel: Option<[u32; 2]>) {
        let step = self.step_to_force();
        self.experiment(|experiment| experiment.force = pixel.map(|pixel| Force { step, pixel }));
    }
}

pub fn play_when_asked(page: Page) {
    Effect::new(move || {
        let (step, last) = (page.step(), page.last_step());
        if !page.playing.get() {
            return;
        }
        let advance = move || {
            page.show_step((step + 1).min(last));
            page.playing.set(step + 1 < last);
        };
        if let Ok(timer) = set_timeout_with_handle(advance, PLAYBACK_PACE) {
            on_cleanup(move || timer.clear());
        }
    });
}

/// Plays the first answer's steps once, unless the visitor has done something by then, or shuns motion.
pub fn play_on_arrival(page: Page) {
    let wish = window().match_media("(prefers-reduced-motion: reduce)").ok().flatten();
    if wish.is_some_and(|wish| wish.matches()) {
        return;
    }
    let arrival = page.config.get_untracked();
    Effect::new(move |is_over: Option<bool>| {
        if is_over == Some(true) || page.state.get() != RunState::Done {
            return is_over == Some(true);
        }
        untrack(|| {
            let is_untouched =
                *page.config.read() == arrival && page.focus.get() == Focus::default();
            if is_untouched && page.lesson.read().is_none() {
                page.play_or_pause();
            }
        });
        true
    });
}
