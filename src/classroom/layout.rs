//! Choices about how a result is shown. None of them changes it.

use crate::grounding::threshold::Thresholding;
use crate::models::config::Model;

/// An enum whose variants have a name in links and a title on the page. The first is the default.
pub trait Choice: Copy + PartialEq + 'static {
    const ALL: &'static [(Self, &'static str, &'static str)];

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|choice| choice.0 == self).map_or("", |choice| choice.1)
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|choice| choice.1.eq_ignore_ascii_case(name)).map(|choice| choice.0)
    }
}

macro_rules! choices {
    ($($(#[$about:meta])* $kind:ident { $($variant:ident = $name:literal $title:literal,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $kind { $($variant),* }

        impl Choice for $kind {
            const ALL: &'static [(Self, &'static str, &'static str)] =
                &[$((Self::$variant, $name, $title)),*];
        }

        impl Default for $kind {
            fn default() -> Self {
                Self::ALL[0].0
            }
        }
    )*};
}

choices! {
    /// The panel under the image.
    Tool {
        Images = "images" "Images",
        Editor = "editor" "Edit the scene",
        Experiment = "experiment" "Experiment",
        Boxes = "boxes" "Boxes and truth",
    }
    /// The panel under the steps.
    Depth {
        Closed = "none" "",
        Models = "models" "All models",
        Capsules = "capsules" "Inside the capsules",
        Hood = "hood" "Under the hood",
    }
    Mode {
        Normal = "normal" "",
        Present = "present" "",
        Embed = "embed" "",
    }
    Theme {
        System = "system" "As the system",
        Light = "light" "Light",
        Dark = "dark" "Dark",
    }
    /// What an embedded page can leave out.
    Part {
        Models = "models" "Model menus",
        Question = "question" "Text box and suggestions",
        Tools = "tools" "Images, editor and experiments",
        Detail = "detail" "The step in words",
        Steps = "steps" "Step strip",
        Depth = "depth" "All models, capsules and code",
    }
}

/// How attention becomes boxes. A slider that has not been moved leaves each model the paper's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoxMethod {
    pub is_thresholded: bool,
    pub alpha: Option<f32>,
    pub threshold: Option<f32>,
}

impl BoxMethod {
    pub fn thresholding(self, model: Model) -> Option<Thresholding> {
        self.is_thresholded.then(|| Thresholding::new(model, self.alpha, self.threshold))
    }
}

/// Which side of a result is on show. A lesson sets this.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Focus {
    /// From 0. None is the last.
    pub step: Option<usize>,
    pub box_method: BoxMethod,
    pub tool: Tool,
    pub depth: Depth,
}

/// What suits the room and the device. A lesson leaves this alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub mode: Mode,
    pub hidden: Vec<Part>,
    pub theme: Theme,
    pub avoids_gpu: bool,
}
