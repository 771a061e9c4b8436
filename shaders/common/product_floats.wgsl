// The right operand of product.wgsl, as floats.

@group(0) @binding(2) var<storage, read> right: array<vec4f>;

fn read_right(vector: u32) -> vec4f {
    return right[vector];
}
