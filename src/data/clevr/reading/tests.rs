use reasonscope_core::random::Random;

use super::*;
use crate::clevr::attributes::Value::*;
use crate::clevr::executor::execute;
use crate::clevr::grammar::{Expression, Family, Question};
use crate::clevr::sampler::sample_scene;
use crate::clevr::testing::scene_of;

/// From left to right. The cylinder stands between the cubes, and the gray ball far behind them.
fn scene() -> Scene {
    scene_of(&[
        ([Large, Red, Metal, Cube], [-3.0, 0.0]),
        ([Small, Green, Rubber, Cylinder], [-1.2, 0.3]),
        ([Small, Blue, Rubber, Cube], [1.5, -0.5]),
        ([Small, Gray, Rubber, Sphere], [2.6, 3.0]),
        ([Large, Red, Metal, Sphere], [2.8, -2.5]),
    ])
}

fn said(text: &str) -> String {
    match judge(text, Task::of(text), &scene()).truth {
        Truth::Known(answer) => answer.text,
        Truth::Doubtful(reason) => format!("doubtful: {reason}"),
        Truth::Misfit(reason) => format!("misfit: {reason}"),
    }
}

fn check(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter(|(text, expected)| said(text) != *expected);
    let wrong = Vec::from_iter(wrong.map(|(text, _)| format!("{text} -> {}", said(text))));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn everyday_questions_get_their_true_answers() {
    check(&[
        ("Is the cylinder brown or green?", "green"),
        ("Is the cylinder red, blue or yellow?", "neither"),
        ("Is the blue cube on the left or the right?", "right"),
        ("Is the cylinder left or right of the red cube?", "right"),
        ("Is there more than one cylinder?", "no"),
        ("Are there two cubes?", "yes"),
        ("Are there at least 3 small things?", "yes"),
        ("are there exactly two matte objects", "no"),
        ("Is the blue cube smaller than the red one on the left?", "yes"),
        ("Is the gray ball closer than the cylinder?", "no"),
        ("Is there a red cube and a green ball?", "no"),
        ("Is there neither a yellow thing nor a cone?", "yes"),
        ("How many colours are there?", "4"),
        ("How many spheres are on the right?", "2"),
        ("How many objects are there besides the cylinder?", "4"),
        ("Apart from the cubes, how many things are red?", "1"),
        ("What is between the two cubes?", "cylinder"),
        ("What is farthest from the red ball?", "cube"),
        ("Which shape is the least common?", "cylinder"),
        ("How many more cubes than cylinders?", "1"),
        ("How many red and blue things are there?", "3"),
        ("How many things are not red or blue?", "2"),
        ("Are there more shiny things or matte things?", "rubber"),
        ("Are there more cubes or balls?", "the same number"),
        ("Is there an orange ball?", "no"),
        ("Is the cylinder touching the red cube?", "no"),
        ("Is the red cube bigger than the other cube?", "yes"),
        ("Which ball is shiny?", "the large red sphere"),
        ("Which cube is further back, the red or the blue?", "the large red cube"),
        ("What colours are the balls?", "gray and red"),
        ("What shape and colour is the nearest thing?", "red sphere"),
        ("There is a cylinder; is the blue cube to the left of it?", "no"),
        ("the second thing from the left", "1 object"),
        ("Where are the yellow things?", "nothing"),
    ]);
}

#[test]
fn sloppy_typing_changes_nothing() {
    check(&[
        ("pls tell me howmany blocks r there in the pic?", "2"),
        ("WHATS THE COLOUR OF TEH CYLINDER", "green"),
        ("what's betwen the 2 boxes", "cylinder"),
        ("is the red cube bigger then the cylinder", "yes"),
    ]);
}

#[test]
fn without_one_clear_meaning_there_is_no_verdict() {
    check(&[
        ("How many giraffes are there?", "doubtful: the checker does not know the word “giraffes”"),
        ("the second cube", "doubtful: the checker does not know this kind of sentence"),
        ("Is there another cube?", "doubtful: it does not say what the objects are other than"),
        (
            "Are there two small things?",
            "doubtful: it may mean “Is the number of small objects exactly 2?” or “Is the number of \
             small objects at least 2?”",
        ),
        ("What color is the cube?", "misfit: “the cube” could be any of 2 objects"),
        ("How big is the green ball?", "misfit: nothing in the scene is “the green sphere”"),
        ("What shape is the largest thing?", "misfit: there is a tie, or nearly one"),
        ("How many things are between the red things?", "misfit: it is a borderline case"),
    ]);
}

#[test]
fn a_naming_answer_must_tell_the_object_from_the_others() {
    let accepts = |text: &str, answer| match judge(text, Task::Answer, &scene()).truth {
        Truth::Known(truth) => truth.accepts(answer),
        other => panic!("{other:?}"),
    };
    let answers = ["red", "the red sphere", "sphere", "metal", "gray"];
    assert_eq!(
        answers.map(|it| accepts("Which ball is shiny?", it)),
        [true, true, false, false, false]
    );
    assert!(accepts("Which object is closest to the camera?", "sphere"));
}

#[test]
fn the_reading_shows_what_each_clause_belongs_to() {
    let text = "any matte blocks right of the tube behind the blue box?";
    assert_eq!(
        judge(text, Task::Answer, &scene()).reading.unwrap(),
        "Is there any rubber cube that is right of (the cylinder that is behind the blue cube)?"
    );
}

#[test]
fn a_sentence_of_endless_meanings_is_refused() {
    let text = format!("how many things are {}red", "round and gold and ".repeat(14));
    assert_eq!(said(&text), "doubtful: the sentence can be read in too many ways");
}

/// The grammar that writes training sentences shares no pattern with this one.
#[test]
fn verdicts_on_generated_sentences_agree_with_their_programs() {
    let mut mix = Vec::from(Family::MIX);
    mix.retain(|(family, _)| *family <= Family::CompareInteger);
    let (mut asked, mut judged) = (0, 0);
    for seed in 0..400 {
        let random = &mut Random::new(seed, 0);
        let scene = sample_scene(3 + seed as usize % 8, random);
        let question = Question::draw_worded(&scene, &mix, 0.0, random);
        let evidence = execute(&question.program, &scene).unwrap().evidence;
        let question = (question.wording, Task::Answer, Some(question.answer), evidence);
        let expression = Expression::draw(&scene, random)
            .map(|it| (it.wording, Task::Refer, None, it.referents));
        for (wording, task, answer, objects) in [question].into_iter().chain(expression) {
            asked += 1;
            if let Truth::Known(truth) = judge(&wording.text(), task, &scene).truth {
                judged += 1;
                assert!(answer.is_none_or(|it| it.to_string() == truth.text), "{}", wording.text());
                assert_eq!(truth.objects, objects, "{}", wording.text());
            }
        }
    }
    assert!(judged * 100 >= asked * 97, "{judged} of {asked}");
}

/// A rule that gives an operation the wrong arguments would panic in the page.
#[test]
fn every_meaning_of_a_sentence_made_from_the_rules_can_be_answered_and_said() {
    use super::rules::GRAMMAR;
    use crate::clevr::grammar::pattern::Piece;

    fn write(pattern: &[Piece], random: &mut Random, words: &mut Vec<String>) {
        for piece in pattern {
            match piece {
                _ if words.len() > 24 => return,
                Piece::Word(word) => words.push(word.to_string()),
                Piece::Choice { is_optional: true, .. } if random.chance(0.5) => {}
                Piece::Choice { options, .. } => {
                    write(&options[random.below(options.len())], random, words)
                }
                Piece::Phrase { rule, .. } => {
                    let lines = &GRAMMAR.rules[rule];
                    // Early lines are the plain ones, and keep the sentence short.
                    let among = if random.chance(0.6) { lines.len() } else { 1 };
                    write(&lines[random.below(among)].pattern, random, words);
                }
            }
        }
    }

    let (scene, mut answered) = (scene(), 0);
    for seed in 0..6000 {
        let rule = if seed % 8 == 0 { "expression" } else { "question" };
        let mut words = Vec::new();
        write(&[Piece::Phrase { rule, name: rule }], &mut Random::new(seed, 0), &mut words);
        for meaning in parser::meanings(rule, &words).unwrap_or_default().into_iter().take(20) {
            assert!(english::sentence(&meaning).ends_with(['?', '.']));
            answered += usize::from(Context::of(&scene, Sense::Loose).answer(&meaning).is_ok());
        }
    }
    assert!(answered > 300, "{answered}");
}

#[test]
fn untaught_questions_are_told_apart_and_reworded() {
    let number = Some("to check a given number");
    for (text, topic, instead) in [
        ("Is there more than one cylinder?", number, Some("How many cylinders are there?")),
        (
            "Is the ball matte or shiny?",
            Some("to choose between options"),
            Some("What material is the sphere?"),
        ),
        (
            "Which ball is shiny?",
            Some("to name an object"),
            Some("What color is the metal sphere?"),
        ),
        ("What is between the cubes?", Some("what “between” means"), None),
        ("how many tubes do u see", None, Some("How many cylinders are there?")),
        ("Tell me a joke", None, None),
    ] {
        assert_eq!(untaught(text, Task::Answer, Syllabus::Clevr), topic, "{text}");
        assert_eq!(rewording(text, Task::Answer).as_deref(), instead, "{text}");
    }
}

#[test]
fn no_training_sentence_counts_as_untaught() {
    for seed in 0..1500 {
        let random = &mut Random::new(seed, 1);
        let scene = sample_scene(3 + seed as usize % 8, random);
        let question = Question::draw(&scene, &Family::MIX, random).wording;
        let nested = Question::draw_nested(&scene, random).map(|it| (it.wording, Task::Answer));
        let expression = Expression::draw_plain(&scene, random).map(|it| (it.wording, Task::Refer));
        for (wording, task) in
            [(question, Task::Answer)].into_iter().chain(nested).chain(expression)
        {
            // In training, "the cubes on the left" are only the leftmost. People mean more by it.
            let topic = untaught(&wording.text(), task, Syllabus::Clevr)
                .filter(|it| !it.contains("parts of"));
            assert_eq!(topic, None, "{}", wording.text());
        }
    }
}
