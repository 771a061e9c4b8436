//! Seeded random numbers, the same on 32-bit and 64-bit machines.

#[derive(Clone)]
pub struct Random(fastrand::Rng);

impl Random {
    /// An independent stream for each `index`, so that any scene or batch can be made alone.
    pub fn new(seed: u64, index: u64) -> Self {
        let scrambled = fastrand::Rng::with_seed(seed).u64(..) ^ index;
        Self(fastrand::Rng::with_seed(fastrand::Rng::with_seed(scrambled).u64(..)))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// Uniform within `spread` of zero.
    pub fn jitter(&mut self, spread: f32) -> f32 {
        self.between(-spread, spread)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// An index, in proportion to the weights.
    pub fn pick_place(&mut self, weights: &[f32]) -> usize {
        let possible = weights.iter().copied().enumerate().filter(|(_, weight)| *weight > 0.0);
        self.pick_weighted(&possible.collect::<Vec<_>>())
    }

    pub fn pick_weighted<T: Copy>(&mut self, options: &[(T, f32)]) -> T {
        let mut left = self.between(0.0, options.iter().map(|(_, weight)| weight).sum());
        let chosen = options.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.unwrap_or(&options[0]).0
    }
}
