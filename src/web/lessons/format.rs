//! A lesson file: Markdown, with a few `key: value` lines. docs/teaching.md describes the format.

use anyhow::{Context, Result, bail, ensure};

use crate::lessons::fact::Fact;
use crate::lessons::markdown::Markdown;
use crate::lessons::phrase::{Claim, Phrase};
use crate::lessons::subject::{Region, Subject};
use crate::state::layout::{Choice, Focus};
use crate::state::link::Query;
use crate::state::run_config::RunConfig;

/// What links call a lesson that was opened from the visitor's device.
pub const OWN_LESSON: &str = "upload";

#[derive(Default)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    pub pages: Vec<LessonPage>,
    /// Mistakes that do not keep it from opening, each with its line.
    pub mistakes: Vec<(usize, String)>,
    /// Format 1 has no markup.
    is_plain: bool,
}

#[derive(Clone, Default)]
pub struct LessonPage {
    pub heading: String,
    pub config: RunConfig,
    pub focus: Focus,
    pub subject: Option<Subject>,
    pub text: Markdown,
    pub claims: Vec<Claim>,
    /// The line of the link that sets it up, and each figure's.
    link_line: usize,
    figures: Vec<(usize, Fact)>,
}

impl LessonPage {
    /// The mistakes that show once its link has been run, each with its line.
    pub fn mistakes(
        &self,
        run: Result<&dyn Fn(Fact) -> Option<String>, &str>,
    ) -> Vec<(usize, String)> {
        let figures = match run {
            Ok(figures) => figures,
            Err(reason) => {
                return vec![(self.link_line, format!("the link cannot be run: {reason}"))];
            }
        };
        let describe = |&(line, fact): &(usize, Fact)| {
            let reason = match fact.place == 1 && !self.config.has_two_runs() {
                true => "needs a second model or an experiment in the link",
                false => "is not in this page’s run",
            };
            (line, format!("{fact} {reason}"))
        };
        self.figures.iter().filter(|(_, fact)| figures(*fact).is_none()).map(describe).collect()
    }
}

impl Lesson {
    pub fn parse(text: &str) -> Result<Self> {
        let mut lesson = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            let is_text =
                lesson.take(line.trim(), number).with_context(|| format!("line {number}"))?;
            // Any other line ends a paragraph, and keeps the text's lines in step with the file's.
            match lesson.pages.last_mut() {
                Some(page) if is_text && lesson.is_plain => page.text.push_plain_line(line),
                Some(page) => page.text.push_line(if is_text { line } else { "" }),
                None => {}
            }
        }
        for LessonPage { text, figures, .. } in &mut lesson.pages {
            text.html(&mut |line, fact| {
                figures.push((line, fact));
                String::new()
            })?;
        }
        if let Some(index) =
            text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER))
        {
            lesson.mistakes.push((index + 1, "this is not Unicode; save the file as UTF-8".into()));
        }
        ensure!(!lesson.title.is_empty(), "it is not a lesson: no line starts with “# ”");
        ensure!(!lesson.pages.is_empty(), "it has no pages: no line starts with “## ”");
        Ok(lesson)
    }

    /// Returns whether the line was part of a page's text.
    fn take(&mut self, line: &str, number: usize) -> Result<bool> {
        let (key, value) = line.split_once(':').unwrap_or_default();
        let (key, value) = (key.trim_end().to_lowercase(), value.trim());
        match (key.as_str(), self.pages.last_mut()) {
            _ if line.is_empty() => {}
            (_, before)
                if line.starts_with("##")
                    && (self.is_plain || before.is_none() || !line.starts_with("###")) =>
            {
                // A page without a link goes on where the page before left off.
                let (config, focus, link_line) =
                    before.map(|p| (p.config.clone(), p.focus, p.link_line)).unwrap_or_default();
                let heading = line.trim_start_matches('#').trim().to_owned();
                self.pages.push(LessonPage {
                    heading,
                    config,
                    focus,
                    link_line,
                    text: Markdown::starting_at(number),
                    ..Default::default()
                });
            }
            (_, None) if line.starts_with('#') => self.title = line[1..].trim().to_owned(),
            ("format", None) => {
                ensure!(matches!(value, "1" | "2"), "this version reads lessons of format 1 or 2");
                self.is_plain = value == "1";
            }
            ("link" | "claim", None) => bail!("a {key} must come after a page’s “## ” heading"),
            (_, None) => self.summary += &format!("{line} "),
            ("link", Some(page)) => {
                let query = Query::new(value);
                ensure!(!query.is_about_an_upload(), "a link leaves an uploaded image out");
                let link = query.link(None).context("the link cannot be opened")?;
                (page.config, page.focus, page.link_line) = (link.config, link.focus, number);
                self.mistakes.extend(query.unknown_names().map(|name| {
                    let advice = "a link is like ?scene=2&q=…, with %26 for any & in the question";
                    (number, format!("“{}” means nothing here; {advice}", name.trim()))
                }));
            }
            ("claim", Some(page)) => {
                let claim = Claim::parse(value)?;
                page.figures
                    .extend(claim.sides.iter().flat_map(Phrase::figures).map(|it| (number, it)));
                page.claims.push(claim);
            }
            ("focus", Some(page)) if let Some(subject) = Subject::parse(value) => {
                page.subject = Some(subject)
            }
            // Several words after it are a sentence.
            ("focus", Some(_)) if !self.is_plain && !value.contains(' ') => {
                let names = Vec::from_iter(Region::all().map(Region::name)).join(", ");
                self.mistakes.push((number, format!("the focus can be one of {names}")));
            }
            (_, Some(_)) => return Ok(true),
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lessons::fact::Measure;

    const LESSON: &str = "format: 1\n# Counting\nA summary.\n\n## One\n\
        link: https://example.org/?scene=2&q=How many cubes?&step=2\nclaim: {confidence} > 90\n\n\
        It says\n{answer}.\n\nNote: <b>\n## Two\nclaim: {other.step2.words} != {step1.words}\n";

    fn figure(fact: Fact) -> Option<String> {
        Some(match fact.measure {
            Measure::Confidence => "97.5%".to_owned(),
            _ => format!("{:?} {} {:?}", fact.measure, fact.place, fact.step),
        })
    }

    #[test]
    fn a_lesson_reads_the_same_however_it_was_saved() {
        let untidy =
            LESSON.replace('\n', " \r\n").replace("link:", "  Link :").replace("## ", "##");
        for text in [LESSON, &untidy] {
            let Lesson { title, pages, .. } = Lesson::parse(text).unwrap();
            let written = pages[0].text.html(&mut |_, fact| figure(fact).unwrap()).unwrap();
            assert_eq!(title, "Counting");
            assert_eq!(
                written,
                "<p>It says <output aria-live=\"off\">Answer 0 None</output>.</p>\n<p>Note: &lt;b&gt;</p>\n"
            );
            assert_eq!(
                (&pages[1].config.question[..], pages[1].focus.step),
                ("How many cubes?", Some(1))
            );
            assert!(pages.iter().all(|page| page.claims[0].holds(&figure)));
        }
    }

    #[test]
    fn format_1_is_shown_as_typed_and_format_2_has_markdown() {
        let read = |format: &str| {
            let text =
                format!("{format}\n# T\n## P\nfocus: Numbers 2\n- *a* $x$\n\nFocus: on the cube");
            let page = &Lesson::parse(&text).unwrap().pages[0];
            assert_eq!(page.subject, Some(Subject { region: Region::Numbers, stage: Some(1) }));
            page.text.html(&mut |_, _| String::new()).unwrap()
        };
        assert_eq!(read("format: 1"), "<p>- *a* $x$</p>\n<p>Focus: on the cube</p>\n");
        assert!(read("format: 2").starts_with("<ul>\n<li><em>a</em> <span class=\"formula\">"));
        assert_eq!(read(""), read("format: 2"));
        let Lesson { mistakes, .. } = Lesson::parse("# T\n## P\nfocus: tree").unwrap();
        assert!(matches!(&mistakes[..], [(3, it)] if it.contains("steps")), "{mistakes:?}");
    }

    #[test]
    fn a_claim_fails_if_it_is_false_or_its_figure_is_missing() {
        for claim in ["{confidence} < 97", "{confidence} = 97", "{answer} > 1", "{answer} has cube"]
        {
            assert!(!Claim::parse(claim).unwrap().holds(&figure), "{claim}");
        }
        assert!(!Claim::parse("{answer} != red").unwrap().holds(&|_| None));
    }

    #[test]
    fn a_claim_may_use_a_programmers_signs() {
        let holds =
            |sign| Claim::parse(&format!("{{confidence}} {sign} 97.5")).unwrap().holds(&figure);
        assert_eq!(
            ["==", ">=", "<=", "≥", "<", "!="].map(holds),
            [true, true, true, true, false, false]
        );
    }

    #[test]
    fn a_lesser_mistake_lets_the_lesson_open_and_is_named_with_its_line() {
        assert_eq!(Lesson::parse(LESSON).unwrap().mistakes, []);
        for (right, wrong, line, cause) in [
            ("https://example.org/?scene=2", "scene 2", 6, "“scene 2” means nothing"),
            ("cubes?", "cubes & balls?", 6, "“balls?” means nothing"),
            ("Note", "Caf\u{fffd}", 12, "not Unicode"),
        ] {
            let Lesson { mistakes, .. } = Lesson::parse(&LESSON.replace(right, wrong)).unwrap();
            assert!(
                matches!(&mistakes[..], [it] if it.0 == line && it.1.contains(cause)),
                "{mistakes:?}"
            );
        }
        let page = &Lesson::parse(LESSON).unwrap().pages[1];
        let said = |run| {
            Vec::from_iter(page.mistakes(run).iter().map(|(line, it)| format!("{line}: {it}")))
        };
        assert_eq!(said(Err("why")), ["6: the link cannot be run: why"]);
        assert_eq!(
            said(Ok(&|_| None)),
            [
                "14: {other.step2.words} needs a second model or an experiment in the link",
                "14: {step1.words} is not in this page’s run"
            ]
        );
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (right, wrong, cause) in [
            ("format: 1", "format: 3", "line 1: this version reads lessons of format 1 or 2"),
            ("scene=2", "scene=99", "line 6: the link cannot be opened"),
            (" > 90", " about 90", "line 7: a claim needs"),
            ("{answer}", "{anser}", "line 10: {anser} is not a figure"),
            ("{answer}", "{answer", "line 10: a { is never closed"),
            ("# Counting", "Counting", "not a lesson"),
        ] {
            let error = Lesson::parse(&LESSON.replacen(right, wrong, 1)).err().unwrap();
            assert!(format!("{error:#}").contains(cause), "{error:#}");
        }
    }
}
