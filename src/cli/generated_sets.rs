//! The files of sentences that `generate` writes beside its scenes.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_data::clevr::executor::execute;
use reasonscope_data::clevr::folder::DataFolder;
use reasonscope_data::clevr::formats::{
    AnswerBoxes, ExpressionFile, ExpressionRecord, QuestionFile, QuestionRecord,
};
use reasonscope_data::clevr::grammar::{
    ClosureTest, Expression, Family, Question, everyday, is_held_out,
};
use reasonscope_data::clevr::render;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::files;

/// A sparse scene may not lend itself to a sentence. It then gets fewer.
const TRIES: usize = 5;

pub const BOXES: &str = "question2bboxes.json";
const CLOSURE: &str = "closure.json";
const UNSEEN: &str = "unseen.json";
const EXPRESSIONS: &str = "refexps.json";
const C3: &str = "c3.json";

#[derive(Args)]
pub struct Amounts {
    /// Questions for each scene. Training makes up its own and needs none
    #[arg(long, default_value_t = 10)]
    questions: usize,
    /// Further questions for each scene, of the everyday kinds
    #[arg(long, default_value_t = 0)]
    everyday: usize,
    /// Referring expressions for each scene, in refexps.json
    #[arg(long, default_value_t = 0)]
    expressions: usize,
    /// Write closure.json: each of CLOSURE's seven tests, on each scene that allows it
    #[arg(long)]
    closure: bool,
    /// Write c3.json: for each scene, an unseen combination of words and one of a contrast pair
    #[arg(long)]
    c3: bool,
    /// Write unseen.json: each everyday kind of question on each scene, in wording that no model trains on
    #[arg(long)]
    unseen_wording: bool,
}

impl Amounts {
    /// The files that are written only on request, and whether each was asked for.
    pub fn optional_files(&self) -> [(&'static str, bool); 4] {
        [
            (CLOSURE, self.closure),
            (EXPRESSIONS, self.expressions > 0),
            (C3, self.c3),
            (UNSEEN, self.unseen_wording),
        ]
    }
}

/// One scene's sentences, or all scenes'.
#[derive(Default)]
pub struct Sets {
    questions: Vec<QuestionRecord>,
    /// For each question, the index and box of each object that its answer rests on.
    evidence: Vec<Vec<(usize, Bounds)>>,
    closure: Vec<QuestionRecord>,
    unseen: Vec<QuestionRecord>,
    expressions: Vec<ExpressionRecord>,
    c3: Vec<ExpressionRecord>,
}

impl Sets {
    /// `image` is an index and a file name, and `size` is in pixels.
    pub fn draw(
        amounts: &Amounts,
        scene: &Scene,
        image: (usize, &str),
        size: [u32; 2],
        random: &mut Random,
    ) -> Self {
        let asked = |question: &Question, template: Option<&str>| QuestionRecord {
            template_filename: template.map(|name| format!("{name}.json")),
            ..question.record(scene, image)
        };
        let said =
            |e: Expression| ExpressionRecord::new(image, e.wording.text(), &e.program, e.referents);

        let (mut sets, boxes) = (Self::default(), LazyCell::new(|| render::boxes(scene)));
        let of_families = std::iter::repeat_with(|| Question::draw(scene, &Family::MIX, random));
        let current = of_families.filter(|it| !everyday::is_superseded(&it.program, &it.wording));
        let mut questions = Vec::from_iter(current.take(amounts.questions));
        let drawn = (0..TRIES * amounts.everyday).filter_map(|_| everyday::draw(scene, random));
        questions.extend(drawn.take(amounts.everyday));
        for question in questions {
            let evidence =
                execute(&question.program, scene).into_iter().flat_map(|o| o.evidence.iter());
            sets.evidence
                .push(evidence.map(|i| (i, boxes[i].scaled([WIDTH, HEIGHT], size))).collect());
            sets.questions.push(asked(&question, None));
        }
        let drawn =
            (0..TRIES * amounts.expressions).filter_map(|_| Expression::draw(scene, random));
        sets.expressions
            .extend(drawn.filter(|e| !is_held_out(&e.program)).take(amounts.expressions).map(said));
        for test in ClosureTest::ALL.into_iter().filter(|_| amounts.closure) {
            let question = (0..TRIES).find_map(|_| Question::draw_closure(test, scene, random));
            sets.closure.extend(question.map(|question| asked(&question, Some(test.name()))));
        }
        if amounts.c3 {
            sets.c3.extend(Expression::draw_novel(scene, random).map(said));
            if let Some([original, edited]) = Expression::draw_contrast(scene, random) {
                let mut record = said(edited);
                record.contrasts_with = Some(original.wording.text());
                sets.c3.push(record);
            }
        }
        for kind in everyday::TESTED_KINDS.into_iter().filter(|_| amounts.unseen_wording) {
            let question = (0..TRIES).find_map(|_| everyday::draw_unseen(kind, scene, random));
            sets.unseen.extend(question.map(|question| asked(&question, Some(kind))));
        }
        sets
    }

    pub fn write(
        scenes: Vec<Self>,
        amounts: &Amounts,
        folder: &Path,
        info: &serde_json::Value,
    ) -> Result<()> {
        let mut all = Self::default();
        for scene in scenes {
            all.questions.extend(scene.questions);
            all.evidence.extend(scene.evidence);
            all.closure.extend(scene.closure);
            all.unseen.extend(scene.unseen);
            all.expressions.extend(scene.expressions);
            all.c3.extend(scene.c3);
        }
        let mut boxes = AnswerBoxes::default();
        all.evidence
            .into_iter()
            .enumerate()
            .for_each(|(question, objects)| boxes.insert(question, objects));
        files::write_json(&folder.join(BOXES), &boxes)?;

        let closure = amounts.closure.then(|| (folder.join(CLOSURE), all.closure));
        let unseen = amounts.unseen_wording.then(|| (folder.join(UNSEEN), all.unseen));
        for (path, mut questions) in [(DataFolder::generated(folder).questions, all.questions)]
            .into_iter()
            .chain(closure)
            .chain(unseen)
        {
            (0..)
                .zip(&mut questions)
                .for_each(|(index, record)| record.question_index = Some(index));
            files::write_json(&path, &QuestionFile { info: info.clone(), questions })?;
        }
        let expressions = (amounts.expressions > 0).then_some((EXPRESSIONS, all.expressions));
        for (name, mut refexps) in expressions.into_iter().chain(amounts.c3.then_some((C3, all.c3)))
        {
            (0..).zip(&mut refexps).for_each(|(index, record)| record.refexp_index = index);
            files::write_json(&folder.join(name), &ExpressionFile { info: info.clone(), refexps })?;
        }
        Ok(())
    }
}
