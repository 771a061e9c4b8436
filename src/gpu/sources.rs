//! The WGSL of every kernel that runs for a sentence. It is both compiled and shown from here.

pub struct Source {
    /// Its path under `shaders/`, without `.wgsl`.
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! source {
    ($name:literal) => {
        Source { name: $name, text: include_str!(concat!("../../shaders/", $name, ".wgsl")) }
    };
}

pub static ACTIVATIONS: Source = source!("shared/activations");
static COUNTING: Source = source!("shared/counting");
static LG_CONV: Source = source!("shared/lg_conv");
static MASKING: Source = source!("shared/masking");
static MEMORIES: Source = source!("shared/memories");
static PHRASE_STATES: Source = source!("shared/phrase_states");
static PROGRAM: Source = source!("shared/program");
static QUESTION: Source = source!("shared/question");
static SELECTION: Source = source!("shared/selection");
static WORDS: Source = source!("shared/words");
pub static WORKGROUP: Source = source!("shared/workgroup");

pub struct Kernel {
    pub own: Source,
    needs: &'static [&'static Source],
}

impl Kernel {
    /// What stands between the constants and the kernel's own file.
    pub fn shared(&self) -> impl Iterator<Item = &'static Source> {
        [&ACTIVATIONS, &WORKGROUP].into_iter().chain(self.needs.iter().copied())
    }
}

macro_rules! kernels {
    ($($kernel:ident = $name:literal with [$($needs:ident),*];)*) => {
        $(pub static $kernel: Kernel = Kernel { own: source!($name), needs: &[$(&$needs),*] };)*
    };
}

kernels! {
    LSTM = "lstm" with [QUESTION];

    CONTROLLER = "controller" with [QUESTION, WORDS];
    LENSES = "lenses" with [MASKING];
    STACK_MACHINE = "stack_machine" with [SELECTION];
    CONCLUDE = "conclude" with [SELECTION, COUNTING];

    MAC_CONTROL = "mac_control" with [QUESTION, WORDS, MASKING];
    MAC_READ = "mac_read" with [SELECTION, MEMORIES];
    MAC_WRITE = "mac_write" with [SELECTION, MEMORIES];
    MAC_OUTPUT = "mac_output" with [COUNTING];
    PHOTO_CUES = "photo_cues" with [QUESTION];

    PHRASES = "phrases" with [QUESTION];
    PROGRAM_DECODER = "program_decoder" with [QUESTION, PHRASE_STATES];
    LG_STEM = "lg_stem" with [PROGRAM];
    LG_GUIDANCE = "lg_guidance" with [QUESTION, PHRASE_STATES, PROGRAM];
    LG_MODULES = "lg_modules" with [PROGRAM, LG_CONV];
    LG_ANSWER = "lg_answer" with [PROGRAM, COUNTING];
}
