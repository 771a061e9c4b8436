//! What the failure browser has found: a row for each question, and their totals.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_data::clevr::program::Answer;
use reasonscope_data::clevr::syllabus::Syllabus;
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, VariantArray};

/// In a confusion table, this stands for names, places, lists and refusals.
pub const OTHER: &str = "other";
/// A right answer whose boxes score less is "looking elsewhere".
const LEAST_F1: f32 = 0.5;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Among all the questions, from 0.
    pub place: usize,
    pub image: String,
    pub question: String,
    pub family: String,
    pub truth: Option<String>,
    /// One for each model.
    pub replies: Vec<Reply>,
}

/// Each part is None where the model refused the sentence, or the files do not tell.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub answer: Option<String>,
    pub is_right: Option<bool>,
    pub boxes: Option<BoxScore>,
}

#[derive(Clone, Copy, PartialEq, EnumMessage, VariantArray)]
pub enum Filter {
    #[strum(message = "Wrong")]
    Wrong,
    #[strum(message = "Right, but looking elsewhere")]
    LookingElsewhere,
    #[strum(message = "The two disagree")]
    Disagreeing,
    #[strum(message = "All")]
    All,
}

impl Filter {
    /// It is enough that one model's reply fits.
    pub fn keeps(self, Row { replies, .. }: &Row) -> bool {
        let misses = |boxes: BoxScore| !boxes.is_exact() && boxes.f1() < LEAST_F1;
        match self {
            Self::Wrong => replies.iter().any(|it| it.is_right == Some(false)),
            Self::LookingElsewhere => {
                replies.iter().any(|it| it.is_right == Some(true) && it.boxes.is_some_and(misses))
            }
            Self::Disagreeing => replies.iter().any(|it| it.answer != replies[0].answer),
            Self::All => true,
        }
    }
}

/// One model's sums over some questions.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub questions: usize,
    right: usize,
    judged: usize,
    boxes: BoxScore,
}

impl Tally {
    fn add(&mut self, reply: &Reply) {
        self.questions += 1;
        self.right += usize::from(reply.is_right == Some(true));
        self.judged += usize::from(reply.is_right.is_some());
        self.boxes += reply.boxes.unwrap_or_default();
    }

    /// Accuracy and box F1 in percent, with a dash where there is nothing to take a share of.
    pub fn percentages(self) -> [String; 2] {
        [(self.right, self.judged), self.boxes.fractions()[2]].map(|(part, whole)| match whole {
            0 => "–".to_owned(),
            _ => format!("{:.1}", 100.0 * part as f64 / whole as f64),
        })
    }
}

/// How often each true answer got each of a model's. Answers are by their places in [`Results::classes`].
pub type Confusion = BTreeMap<[usize; 2], usize>;

pub struct Results {
    /// The models' titles.
    pub models: Vec<String>,
    pub rows: Vec<Row>,
    /// These have an entry for each model.
    pub total: Vec<Tally>,
    pub by_family: BTreeMap<String, Vec<Tally>>,
    pub confusions: Vec<Confusion>,
    pub classes: Vec<String>,
}

impl Results {
    pub fn new(models: Vec<String>) -> Self {
        let classes =
            (0..Answer::count(Syllabus::Clevr)).map(|index| Answer::from_index(index).to_string());
        Self {
            rows: Vec::new(),
            total: vec![Tally::default(); models.len()],
            by_family: BTreeMap::new(),
            confusions: vec![Confusion::new(); models.len()],
            classes: classes.chain([OTHER.into()]).collect(),
            models,
        }
    }

    pub fn add(&mut self, row: Row) {
        for (model, reply) in row.replies.iter().enumerate() {
            if let Some(cell) = self.cell(&row, model) {
                *self.confusions[model].entry(cell).or_default() += 1;
            }
            let family = self.by_family.entry(row.family.clone());
            family.or_insert_with(|| vec![Tally::default(); row.replies.len()])[model].add(reply);
            self.total[model].add(reply);
        }
        self.rows.push(row);
    }

    /// Where a row counts in a model's confusion table.
    pub fn cell(&self, row: &Row, model: usize) -> Option<[usize; 2]> {
        let class = |answer: Option<&String>| self.classes.iter().position(|it| Some(it) == answer);
        let answers = [Some(row.truth.as_ref()?), row.replies[model].answer.as_ref()];
        Some(answers.map(|answer| class(answer).unwrap_or(self.classes.len() - 1)))
    }

    /// The classes that a model's table needs.
    pub fn classes_of(&self, model: usize) -> BTreeSet<usize> {
        self.confusions[model].keys().flatten().copied().collect()
    }

    /// With a byte order mark, without which spreadsheets misread other alphabets.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut file = csv::Writer::from_writer(Vec::from("\u{feff}"));
        let own = ["answer", "right", "matched boxes", "predicted boxes", "true boxes"];
        let of_models = self
            .models
            .iter()
            .flat_map(|model| own.map(|column| as_text(&format!("{model}: {column}"))));
        file.write_record(
            ["index", "image", "question", "family", "truth"]
                .map(String::from)
                .into_iter()
                .chain(of_models),
        )?;
        for Row { place, image, question, family, truth, replies } in &self.rows {
            let texts =
                [image, question, family, truth.as_deref().unwrap_or_default()].map(as_text);
            let replies = replies.iter().flat_map(|Reply { answer, is_right, boxes }| {
                let count = |of: fn(BoxScore) -> usize| boxes.map(|it| of(it).to_string());
                let counts =
                    [count(|it| it.matched), count(|it| it.predicted), count(|it| it.expected)];
                [answer.clone(), is_right.map(|it| it.to_string())]
                    .into_iter()
                    .chain(counts)
                    .map(Option::unwrap_or_default)
            });
            file.write_record([place.to_string()].into_iter().chain(texts).chain(replies))?;
        }
        Ok(file.into_inner()?)
    }
}

/// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
fn as_text(cell: &str) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each model's answer, and how many of its two boxes match. The truth is "2".
    fn row(question: &str, replies: [(&str, usize); 2]) -> Row {
        let reply = |(answer, matched): (&str, usize)| Reply {
            answer: Some(answer.into()),
            is_right: Some(answer == "2"),
            boxes: Some(BoxScore { matched, predicted: 2, expected: 2 }),
        };
        let (image, family) = ("a.png".into(), "zero_hop".into());
        Row {
            place: 0,
            image,
            question: question.into(),
            family,
            truth: Some("2".into()),
            replies: replies.map(reply).into(),
        }
    }

    fn results(rows: impl IntoIterator<Item = Row>) -> Results {
        let mut results = Results::new(vec!["first".into(), "=second".into()]);
        rows.into_iter().for_each(|row| results.add(row));
        results
    }

    #[test]
    fn each_filter_keeps_its_own_rows() {
        let kept =
            |replies| Vec::from_iter(Filter::VARIANTS.iter().map(|it| it.keeps(&row("", replies))));
        assert_eq!(kept([("2", 2), ("2", 1)]), [false, false, false, true]);
        assert_eq!(kept([("2", 2), ("2", 0)]), [false, true, false, true]);
        assert_eq!(kept([("3", 0), ("3", 0)]), [true, false, false, true]);
        assert_eq!(kept([("2", 2), ("3", 2)]), [true, false, true, true]);
    }

    #[test]
    fn totals_and_confusions_are_kept_for_each_model() {
        let results = results([row("", [("2", 2), ("3", 0)]), row("", [("2", 1), ("a cube", 1)])]);
        assert_eq!(results.total[0].percentages(), ["100.0", "75.0"]);
        assert_eq!(results.by_family["zero_hop"][1].percentages(), ["0.0", "25.0"]);
        let named = |cell: &[usize; 2]| cell.map(|class| results.classes[class].as_str());
        assert_eq!(
            Vec::from_iter(results.confusions[1].keys().map(named)),
            [["2", "3"], ["2", OTHER]]
        );
    }

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        let questions = ["=1+1", " @a", "Say \"red\",\nplease"];
        let csv = results(questions.map(|question| row(question, [("2", 2); 2]))).csv().unwrap();
        let mut reader = csv::Reader::from_reader(&csv[..]);
        assert_eq!(&reader.headers().unwrap()[10], "'=second: answer");
        let read = reader.records().map(|record| record.unwrap()[2].to_owned());
        assert_eq!(Vec::from_iter(read), ["'=1+1", "' @a", questions[2]]);
    }
}
