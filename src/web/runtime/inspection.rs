//! Looks inside a reply's network, when a view asks.

use anyhow::{Context, Result};
use reasonscope_core::wording::as_sentence;
use reasonscope_models::inspection::diagram::Block;
use reasonscope_models::inspection::worked::{Picks, WorkedExample};
use reasonscope_models::reasoner::{Query, Run};

use crate::diagram::svg::{Drawing, Moment};
use crate::runtime::outcome::Reply;
use crate::state::layout::BoxMethod;

impl Reply {
    fn run(&self, step: usize) -> Run<'_> {
        Run {
            image: &self.encoded.state,
            query: Query::new(&self.asked.text, self.trace.task, self.asked.parsed.as_ref()),
            changes: &self.asked.changes,
            trace: &self.trace,
            step: step.min(self.last_step()),
        }
    }

    /// A step's blocks, or the reason that they cannot be had.
    pub fn diagram(&self, step: usize) -> &Result<Vec<Block>, String> {
        self.diagrams[step.min(self.last_step())].get_or_init(|| {
            let inspector = self.inspector.as_ref().context("this model does not describe itself");
            let blocks = inspector.and_then(|inspector| inspector.diagram(&self.run(step)));
            blocks.context("there is no diagram").map_err(|error| as_sentence(&error))
        })
    }

    pub fn blocks(&self, step: usize) -> &[Block] {
        self.diagram(step).as_deref().unwrap_or_default()
    }

    /// None for a block that has no example.
    pub fn worked_example(
        &self,
        step: usize,
        block: &str,
        picks: Picks,
    ) -> Result<Option<WorkedExample>> {
        let Some(inspector) = &self.inspector else { return Ok(None) };
        inspector.work_out(&self.run(step), block, picks).context("this block cannot be worked out")
    }

    /// `id` must be unique in the document.
    pub fn drawing<'a>(
        &'a self,
        [id, image_url]: [&'a str; 2],
        step: usize,
        method: BoxMethod,
    ) -> Drawing<'a> {
        let moment = Moment {
            id,
            trace: &self.trace,
            step: step.min(self.last_step()),
            size: self.encoded.state.framing.size,
            grid: self.encoded.state.grid,
            overlay: self.marks(id, step, method),
            is_guess: self.is_a_guess(),
        };
        let blocks = self.blocks(step);
        let is_brightened = !self.model.capabilities.reads_photos;
        Drawing { blocks, moment, title: self.title, image_url, is_brightened, is_upright: false }
    }
}
