//! Sets of objects, which programs pass from one function to the next.

use std::ops::{BitAnd, BitOr, Sub};

/// A set of a scene's objects, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Objects(pub(super) u32);

impl Objects {
    /// The most objects that a scene may hold.
    pub const CAPACITY: usize = u32::BITS as usize;

    /// Every object of a scene that has so many.
    pub fn all(count: usize) -> Self {
        Self(((1_u64 << count) - 1) as u32)
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..Self::CAPACITY - self.0.leading_zeros() as usize).filter(move |&i| self.contains(i))
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn keep(self, wanted: impl Fn(usize) -> bool) -> Self {
        Self(self.iter().filter(|&index| wanted(index)).map(|index| 1 << index).sum())
    }

    pub fn only(self) -> Option<usize> {
        (self.count() == 1).then(|| self.0.trailing_zeros() as usize)
    }

    pub fn pair(self) -> Option<[usize; 2]> {
        Vec::from_iter(self.iter()).try_into().ok()
    }

    /// The members whose measure is within `margin` of the least.
    pub fn least(self, margin: f32, measure: impl Fn(usize) -> f32) -> Self {
        let least = self.iter().map(&measure).fold(f32::INFINITY, f32::min);
        self.keep(|index| measure(index) < least + margin)
    }
}

impl BitOr for Objects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Objects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Objects {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
