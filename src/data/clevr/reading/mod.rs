//! Works out the true answer to a sentence about a known scene, from a parse that accounts for every
//! word. It only ever judges: no model's answer comes from here.
//!
//! A wrong verdict is worse than none. So the sentence is answered in every meaning that the grammar
//! gives it, and with its vague words taken both strictly and loosely. Meanings that do not fit the
//! scene drop out, as they would for a listener. The rest must agree.

mod answers;
mod english;
mod filters;
mod parser;
mod rules;
mod syllabus;
mod term;
#[cfg(test)]
mod tests;
mod words;

use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::{CLEVR_TOKENS, UNKNOWN};

use self::filters::{Context, Failure};
use self::term::{Op, Term};
use super::places::Sense;
use super::scene::Scene;
use super::syllabus::Syllabus;
use super::truth::{Judgement, TrueAnswer, Truth};

pub fn judge(text: &str, task: Task, scene: &Scene) -> Judgement {
    match meanings(text, task) {
        Ok(meanings) => agreed(&meanings, task, scene),
        Err(reason) => Judgement { reading: None, truth: Truth::Doubtful(reason) },
    }
}

/// What a sentence asks that a syllabus lacks, if it does so in every meaning.
pub fn untaught(text: &str, task: Task, taught: Syllabus) -> Option<&'static str> {
    let meanings = meanings(text, task).ok()?;
    let topics = meanings.iter().map(|meaning| syllabus::untaught(meaning, taught));
    topics.collect::<Option<Vec<_>>>()?.first().copied()
}

/// The nearest sentence of a kind that every model was taught, in words that they all know.
pub fn rewording(text: &str, task: Task) -> Option<String> {
    let simpler = meanings(text, task).ok()?.into_iter().map(|it| syllabus::simplified(&it));
    // A model gives one value, where the objects may have several.
    let is_list = |it: &Term| matches!(it.parts(), Some((Op::Query, [_, of])) if of.is_plural());
    let taught = simpler.filter(|meaning| {
        syllabus::untaught(meaning, Syllabus::Clevr).is_none() && !is_list(meaning)
    });
    let tokens = |text: &str| Sentence::parse(text).ok().map(|it| it.tokens(CLEVR_TOKENS));
    let is_better = |new: Vec<_>| !new.contains(&UNKNOWN) && Some(new) != tokens(text);
    taught.map(|meaning| english::sentence(&meaning)).find(|it| tokens(it).is_some_and(is_better))
}

/// At least one, or the reason that there is none.
fn meanings(text: &str, task: Task) -> Result<Vec<Term>, String> {
    let words = words::words_of(text).map_err(|error| error.to_string())?;
    if let Some(word) = words.iter().find(|word| !words::is_known(word)) {
        return Err(format!("the checker does not know the word “{word}”"));
    }
    match parser::meanings(if task == Task::Refer { "expression" } else { "question" }, &words) {
        Ok(meanings) if meanings.is_empty() => {
            Err("the checker does not know this kind of sentence".into())
        }
        Ok(meanings) if meanings.iter().all(|m| m.mentions(Op::Other) && !m.mentions(Op::The)) => {
            Err("it does not say what the objects are other than".into())
        }
        Ok(meanings) => Ok(meanings),
        Err(parser::TooManyWays) => Err("the sentence can be read in too many ways".into()),
    }
}

fn agreed(meanings: &[Term], task: Task, scene: &Scene) -> Judgement {
    let read_as = |meaning, truth| Judgement { reading: Some(english::sentence(meaning)), truth };
    let (mut first, mut misfit) = (None::<(&Term, TrueAnswer)>, None);
    for meaning in meanings {
        for sense in [Sense::Strict, Sense::Loose] {
            match (Context::of(scene, sense).answer(meaning), &first) {
                (Err(Failure::Misfit(reason)), _) => _ = misfit.get_or_insert((meaning, reason)),
                (Err(Failure::Unclear(reason)), _) => {
                    return read_as(meaning, Truth::Misfit(reason.into()));
                }
                (Ok(answer), None) => first = Some((meaning, answer)),
                (Ok(answer), Some((_, earlier))) if agree(earlier, &answer, task) => {}
                (Ok(_), Some((earlier, _))) if *earlier == meaning => {
                    return read_as(meaning, Truth::Misfit("it is a borderline case".into()));
                }
                (Ok(_), Some((earlier, _))) => {
                    let [a, b] = [*earlier, meaning].map(english::sentence);
                    let reason = format!("it may mean “{a}” or “{b}”");
                    return Judgement { reading: None, truth: Truth::Doubtful(reason) };
                }
            }
        }
    }
    match (first, misfit) {
        (Some((meaning, answer)), _) => read_as(meaning, Truth::Known(answer)),
        (None, Some((meaning, reason))) => read_as(meaning, Truth::Misfit(reason)),
        (None, None) => unreachable!("there is at least one meaning"),
    }
}

fn agree(a: &TrueAnswer, b: &TrueAnswer, task: Task) -> bool {
    match task {
        Task::Refer => a.objects == b.objects,
        _ => a.accepts(&b.text) || b.accepts(&a.text),
    }
}
