//! One answer that the read-out could give.

use reasonscope_core::boxes::area::Area;

pub struct Answer {
    pub text: String,
    pub probability: f32,
    pub areas: Vec<Area>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    YesOrNo,
    Side,
    Choice,
    Name,
    Attribute,
    Number,
    List,
}
