//! Choices about how a result is shown. None of them changes it.

use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_models::inspection::worked::Picks;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::state::models::Model;

/// An enum whose variants have a name in links, and may have a title on the page.
pub trait Choice: Copy + PartialEq + VariantArray + EnumMessage + Into<&'static str> {
    fn name(self) -> &'static str {
        self.into()
    }

    fn title(self) -> &'static str {
        self.get_message().unwrap_or_default()
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|choice| choice.name().eq_ignore_ascii_case(name))
    }
}

impl<T: Copy + PartialEq + VariantArray + EnumMessage + Into<&'static str>> Choice for T {}

/// The panel under the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    #[default]
    #[strum(message = "Images")]
    Images,
    #[strum(message = "Edit the scene")]
    Editor,
    #[strum(message = "Experiment")]
    Experiment,
    #[strum(message = "Boxes and truth")]
    Boxes,
}

/// The panel under the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Panel {
    #[default]
    #[strum(serialize = "none")]
    Closed,
    /// It is always there, and this gives it the page's width.
    #[strum(message = "Larger diagram")]
    Diagram,
    #[strum(message = "All models")]
    Models,
    #[strum(message = "Inside the capsules")]
    Capsules,
    #[strum(serialize = "hood", message = "Under the hood")]
    Inspector,
    #[strum(message = "Train your own")]
    Train,
    #[strum(message = "Through training")]
    History,
    #[strum(message = "Browse the failures")]
    Failures,
}

impl Panel {
    pub fn is_in_laboratory(self) -> bool {
        matches!(self, Self::Train | Self::History | Self::Failures)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    #[default]
    Normal,
    Present,
    Embed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Theme {
    #[default]
    #[strum(message = "As the system")]
    System,
    #[strum(message = "Light")]
    Light,
    #[strum(message = "Dark")]
    Dark,
}

/// What an embedded page can leave out.
#[derive(Clone, Copy, Debug, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    #[strum(message = "Model menus")]
    Models,
    #[strum(message = "Text box and suggestions")]
    Question,
    #[strum(message = "Images, editor and experiments")]
    Tools,
    #[strum(message = "The step in words")]
    Detail,
    #[strum(message = "Step strip")]
    Steps,
    #[strum(message = "The network’s diagram")]
    Diagram,
    #[strum(message = "All models, capsules, code and the laboratory")]
    Depth,
}

/// How attention becomes boxes. A slider that has not been moved leaves each model the paper's
/// value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoxMethod {
    pub is_thresholded: bool,
    pub alpha: Option<f32>,
    pub threshold: Option<f32>,
}

impl BoxMethod {
    pub fn thresholding(self, model: Model) -> Option<Thresholding> {
        (self.is_thresholded || model.capabilities.only_thresholds())
            .then(|| Thresholding::new(model.capabilities.alpha, self.alpha, self.threshold))
    }
}

/// Which part of a result is shown. A lesson sets this.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Focus {
    /// From 0. None is the last.
    pub step: Option<usize>,
    pub box_method: BoxMethod,
    pub tool: Tool,
    pub panel: Panel,
    /// The diagram's block that is open, and the choices in its worked example.
    pub block: BlockId,
    pub picks: Picks,
}

/// Empty for none.
pub type BlockId = arrayvec::ArrayString<16>;

/// Options for the room and the device. A lesson leaves this alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DisplayOptions {
    pub mode: Mode,
    pub hidden: Vec<Part>,
    pub theme: Theme,
    pub avoids_gpu: bool,
}
