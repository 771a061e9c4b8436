use reasonscope_data::clevr::attributes::Value::*;
use reasonscope_data::clevr::scene_code;
use reasonscope_data::clevr::testing::scene_of;

use reasonscope_engine::experiment::Force;

use super::*;

/// As version 1 wrote it. It must always open.
const MADE_SCENE: &str = "AWtl70CWPtDAWP-qQAQEKD9HJkE_c0vOQE7uOcDQRIhA0XmVwGlvgMDUt0BAaJGVv2RYKUCLGrpAZmbmPgAAQD_helQ_mpkZP83MTD6amZk9mpkZP9ejcD_NzEw-AACAPpqZWT8bL908mpkZPgIBAQEABASov0cmwb-amZk-AAcAAhgSyb0mlbQ_mpmZPsJQTB8";

fn read(query: &str) -> Result<Link> {
    Query::new(query).link(None)
}

#[test]
fn every_parameter_is_read_and_written_back() {
    let query = "lesson=capsules&page=3&scene=2&q=Is+it+%3Cred%3E+%26+big%3F&task=refer&model=iep\
        &versus=mac&off=3%2C5&cover=1.2.30.40%2C5.6.7.8&drop=2&force=2.410.162\
        &edit=2.second+from+left&step=4&boxes=thresholded&alpha=7.5&threshold=0.25&tool=editor\
        &open=hood&block=capsules&pick=37..2&mode=embed&hide=models%2Csteps&theme=dark&backend=cpu";
    let link = read(&format!("https://example.org/demo/?{query}&utm_source=mail")).unwrap();
    assert_eq!(link.query(), query);
    assert_eq!(link.config.question, "Is it <red> & big?");
    assert_eq!(link.config.experiment.force, Some(Force { step: 1, pixel: [410, 162] }));
}

#[test]
fn a_made_scene_opens_whole_and_one_cut_short_does_not_open() {
    let scene = scene_of(&[
        ([Large, Red, Metal, Cube], [-2.0, 0.0]),
        ([Small, Yellow, Rubber, Cylinder], [1.0, 1.0]),
    ]);
    assert_eq!(scene_code::encode(&scene), MADE_SCENE);
    let link = read(&format!("scene=made.{MADE_SCENE}")).unwrap();
    assert_eq!(**link.config.source.scene().unwrap(), scene);
    for length in 0..MADE_SCENE.len() {
        assert!(read(&format!("scene=made.{}", &MADE_SCENE[..length])).is_err());
    }
}

#[test]
fn a_gallery_photo_brings_its_own_model() {
    let link = read("scene=photo.cat").unwrap();
    assert_eq!(link.query(), "scene=photo.cat&q=What+animal+is+this%3F&model=photo");
    assert!(read("scene=photo.dog").is_err());
}

#[test]
fn damage_is_named() {
    for (query, cause) in [
        ("scene=0", "gallery"),
        ("q=%3F", "no words"),
        ("step=first", "step is not a number"),
        ("cover=1.2.3", "cover is not like"),
        ("force=0.1.1", "force is not a step"),
        ("lesson=../weights", "name of a lesson"),
        ("mode=kiosk", "one of normal, present, embed"),
        ("pick=1.2.3.4", "pick is not up to three"),
        ("v=2", "later version"),
    ] {
        let complaint = read(query).err().unwrap().to_string();
        assert!(complaint.contains(cause), "{query}: {complaint}");
    }
}
