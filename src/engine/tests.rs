//! What must hold for every model in the registry.

use pollster::block_on;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::attributes::Value::*;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::render::render;
use reasonscope_data::clevr::testing::scene_of;
use reasonscope_models::architecture::Architecture;
use reasonscope_models::reasoner::{Force, Interventions, Query, Run};
use reasonscope_models::registry;

use crate::{Backend, Differences, Engine, TOLERANCE, built_in};

const QUESTION: &str = "What color is the cube?";

fn picture() -> Picture {
    let objects = [
        ([Large, Red, Metal, Cube], [-2.0, 0.0]),
        ([Small, Green, Rubber, Sphere], [0.5, 1.5]),
        ([Large, Blue, Rubber, Cylinder], [2.0, -1.0]),
    ];
    Picture(render(&scene_of(&objects), WIDTH))
}

/// The others would need their encoders downloaded.
fn self_contained() -> impl Iterator<Item = &'static Architecture> {
    registry::models().filter(|model| model.encoder.download.is_none())
}

/// The ResNet must have been fetched.
fn for_clevr() -> impl Iterator<Item = &'static Architecture> {
    registry::models().filter(|model| !model.capabilities.reads_photos)
}

#[test]
fn the_shaders_match_burn_and_no_kernel_goes_unchecked() {
    for architecture in registry::encoders() {
        let readers = registry::models().filter(|model| model.encoder.name == architecture.name);
        let mut shared = None;
        for model in readers {
            let files = built_in::files(model, &[]).unwrap();
            let load = || block_on(built_in::encoder(architecture, &files, Backend::Gpu));
            let encoder = shared.get_or_insert_with(|| load().expect("a GPU, or llvmpipe"));
            let engine = Engine::load(model, encoder, &files).unwrap();

            let Differences(differences) = block_on(engine.check_shaders()).unwrap();
            assert!(
                differences.values().all(|&gap| gap < TOLERANCE),
                "{model:?}: {differences:#?}"
            );
            assert!(differences.contains_key("end to end: answer logits"), "{model:?}");
            if architecture.download.is_none() {
                for kernel in dispatched_kernels(&engine) {
                    assert!(differences.contains_key(kernel), "{model:?} does not check {kernel}");
                }
            }
        }
    }
}

fn dispatched_kernels(engine: &Engine) -> Vec<&'static str> {
    let trace = block_on(engine.ask(&block_on(engine.see(&picture())).unwrap(), QUESTION)).unwrap();
    let parsed = block_on(engine.reasoner().parse(QUESTION, Task::Answer)).unwrap();
    let own = engine.reasoner().stages(&trace, parsed.as_ref());
    assert!(!own.is_empty(), "{} lists no dispatches", trace.model);
    let stages = engine.encoder().network().stages().into_iter().chain(own);
    stages.flat_map(|stage| stage.dispatches.into_owned()).map(|dispatch| dispatch.kernel).collect()
}

#[test]
fn every_model_has_a_connected_diagram_and_finite_examples_even_on_an_empty_floor() {
    let pictures = [picture(), Picture(render(&scene_of(&[]), WIDTH))];
    for (model, picture) in for_clevr().flat_map(|model| pictures.iter().map(move |it| (model, it)))
    {
        let engine = block_on(Engine::new(model.name(), Backend::Cpu)).unwrap();
        let image = block_on(engine.see(picture)).unwrap();
        let parsed = block_on(engine.reasoner().parse(QUESTION, Task::Answer)).unwrap();
        let (query, changes) =
            (Query::new(QUESTION, Task::Answer, parsed.as_ref()), &Interventions::default());
        let (trace, inspector) = (
            &block_on(engine.run(&image, query, changes)).unwrap(),
            engine.reasoner().inspector().unwrap(),
        );
        for step in 0..trace.working_steps().len() {
            let run = Run { image: &image.state, query, changes, trace, step };
            let specs =
                Vec::from_iter(inspector.diagram(&run).unwrap().into_iter().map(|it| it.spec));
            for spec in &specs {
                let is_fed = specs.iter().any(|other| spec.inputs.contains(&other.id));
                assert_eq!(is_fed, !matches!(spec.id, "image" | "words"), "{model:?}: {}", spec.id);
                // The last pick is past every menu's end.
                let example =
                    inspector.work_out(&run, spec.id, [None, Some(0), Some(999)]).unwrap();
                for table in example.into_iter().flat_map(|it| it.stages).flat_map(|it| it.tables) {
                    assert!(
                        table.values.iter().all(|it| it.is_finite()),
                        "{model:?}: {}",
                        table.caption
                    );
                }
            }
        }
    }
}

#[test]
fn every_coached_model_answers_about_the_object_that_it_is_forced_onto() {
    let picture = picture();
    for model in self_contained() {
        let engine = block_on(Engine::new(model.name(), Backend::Cpu)).unwrap();
        let image = block_on(engine.see(&picture)).unwrap();
        let object =
            image.state.objects.iter().position(|(name, _)| name.contains("blue")).unwrap();
        let step = if model.capabilities.runs_programs { 2 } else { 0 };
        let changes = Interventions::new(Vec::new(), Some(Force { step, object }));
        let trace =
            block_on(engine.run(&image, Query::new(QUESTION, Task::Answer, None), &changes))
                .unwrap();
        assert_eq!(trace.steps[step].boxes, [trace.objects[object]], "{model:?}");
        assert_eq!(trace.answer, "blue", "{model:?}");
    }
}

#[test]
fn a_model_as_published_gives_one_trace_on_both_backends_and_warns_outside_clevrs_families() {
    for model in for_clevr().filter(|model| model.capabilities.as_published) {
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
            let engine = block_on(Engine::new(model.name(), backend)).unwrap();
            let image = block_on(engine.see(&picture())).unwrap();
            [QUESTION, "How many things are not red?"]
                .map(|text| block_on(engine.ask(&image, text)).unwrap())
        });
        assert_eq!(
            (&cpu[0].answer[..], &cpu[0].box_method[..]),
            ("red", if model.capabilities.refers { "segmented" } else { "thresholded" }),
            "{model:?}"
        );
        let is_outside = |trace: &Trace| trace.warnings.iter().any(|it| it.kind == "outside-clevr");
        assert_eq!(cpu.each_ref().map(is_outside), [false, true], "{model:?}");
        for (cpu, gpu) in cpu[0].steps.iter().zip(&gpu[0].steps) {
            let cells = cpu.attention.concat().into_iter().zip(gpu.attention.concat());
            assert!(cells.map(|(a, b)| (a - b).abs()).all(|gap| gap < TOLERANCE), "{model:?}");
        }
    }
}

#[test]
fn guidance_can_be_switched_off_or_given_another_sentence_on_both_backends() {
    let other = Sentence::parse("the big metal sphere behind it").unwrap();
    let mut changes = [(); 3].map(|()| Interventions::default());
    (changes[1].without_guidance, changes[2].guided_by) = (true, Some(other));
    for name in ["lg-bisatt", "paper-lg-bisatt"] {
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
            let engine = block_on(Engine::new(name, backend)).unwrap();
            let image = block_on(engine.see(&picture())).unwrap();
            let query = Query::new("the things left of the cylinder", Task::Refer, None);
            changes.each_ref().map(|changes| {
                let trace = block_on(engine.run(&image, query, changes)).unwrap();
                trace.steps[trace.steps.len() - 1].attention.concat()
            })
        });
        assert!(
            cpu[0] != cpu[1] && cpu[0] != cpu[2] && gpu[0] != gpu[1] && gpu[0] != gpu[2],
            "{name}"
        );
        assert!(
            cpu.concat().iter().zip(gpu.concat()).all(|(a, b)| (a - b).abs() < TOLERANCE),
            "{name}"
        );
    }
    let iep = block_on(Engine::new("iep", Backend::Cpu)).unwrap();
    let refusal = iep.check_interventions(&block_on(iep.see(&picture())).unwrap(), &changes[1]);
    assert_eq!(refusal.unwrap_err().to_string(), "IEP has no guidance");
}

#[test]
fn only_a_capsule_type_that_the_model_has_can_be_switched_off() {
    let engine = block_on(Engine::new("snmn-caps", Backend::Cpu)).unwrap();
    let image = block_on(engine.see(&picture())).unwrap();
    let without = |types: &[usize]| {
        let changes = Interventions::new(types.into(), None);
        block_on(engine.run(&image, Query::new(QUESTION, Task::Answer, None), &changes))
    };
    assert_ne!(without(&[7]).unwrap().steps, without(&[]).unwrap().steps);
    assert_eq!(without(&[8]).unwrap_err().to_string(), "SNMN-Caps has no capsule type 9");
}

#[test]
fn every_step_is_explained_with_the_shapes_and_the_code_that_it_names() {
    let picture = picture();
    for model in for_clevr() {
        let engine = block_on(Engine::new(model.name(), Backend::Cpu)).unwrap();
        let image = block_on(engine.see(&picture)).unwrap();
        for question in [
            "Are there more cubes or balls than small things left of the cylinder?",
            "What color is the thing that is both left of the cylinder and right of the cube?",
        ] {
            let trace = block_on(engine.ask(&image, question)).unwrap();
            for step in 0..trace.steps.len() {
                let explanation = engine.reasoner().explain(&trace, step);
                assert!(!explanation.purpose.is_empty(), "{model:?}, step {step}");
                for (symbol, _, axes) in &explanation.tensors {
                    assert_eq!(explanation.shape(axes).len(), axes.len(), "{model:?}: {symbol}");
                }
                let main = explanation.kernels.iter().find(|used| used.is_main).unwrap();
                assert!(main.kernel.own.text.contains(main.marked), "{model:?}: {}", main.marked);
            }
        }
    }
}
