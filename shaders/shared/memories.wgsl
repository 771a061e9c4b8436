// What MAC's read and write units share: the memory so far, and each step's capsule mask.

@group(0) @binding(2) var<storage, read_write> memories: array<f32>; // [STEPS, MEMORY]
@group(0) @binding(3) var<storage, read> masks: array<f32>; // [STEPS, TYPES]

// An entry of the memory as a step finds it.
fn memory_before(step: u32, entry: u32) -> f32 {
    if step == 0u {
        return weights[FIRST_MEMORY + entry];
    }
    return memories[(step - 1u) * MEMORY + entry];
}

// A channel's weight, times TYPES so that an even mask changes nothing.
fn mask_of(step: u32, channel: u32) -> f32 {
    return masks[step * TYPES + channel / (CHANNELS / TYPES)] * f32(TYPES);
}
