// The right operand of product.wgsl, in 8 bits: a layer's weights, which stay that small on the GPU.
// right: every weight's level, four to a word, and then a float's scale for each GROUP of them.

@group(0) @binding(2) var<storage, read> right: array<u32>;

const WORDS_A_GROUP = GROUP / 4u;

fn read_right(vector: u32) -> vec4f {
    let first_scale = arrayLength(&right) / (WORDS_A_GROUP + 1u) * WORDS_A_GROUP;
    let scale = bitcast<f32>(right[first_scale + vector / WORDS_A_GROUP]);
    // Unpacking divides each level by 127.
    return unpack4x8snorm(right[vector]) * (127.0 * scale);
}
