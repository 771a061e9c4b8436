// The language-guided convolution: y_i = b + Σ_j G_ij · W[c_j - c_i] · x_j
// The window has five taps: the site itself, and the four quarters of the image around it.
// The workgroup takes a few sites at a time, with one thread for each of a site's channels.

const SITES_AT_ONCE = WG_SIZE / WIDTH;

// x: [N, WIDTH]
var<workgroup> sh_map: array<f32, MAX_SITES * WIDTH>;
// What falls on each tap: [SITES_AT_ONCE, TAPS, WIDTH]
var<workgroup> sh_taps: array<f32, SITES_AT_ONCE * TAPS * WIDTH>;

fn place(frame: u32, site: u32) -> vec2f {
    let at = (frame * site_count() + site) * 2u;
    return vec2f(places[at], places[at + 1u]);
}

fn guidance(node: u32, site: u32, other: u32) -> f32 {
    if !IS_GUIDED || HAS_GAINS || program.is_guided == 0u {
        return 1.0;
    }
    return kernels[(node * site_count() + site) * site_count() + other];
}

// One channel of y at `site`. Every thread must call it, each with a site that exists.
fn lg_conv(thread: u32, node: u32, site: u32, taps: Layer) -> f32 {
    let channel = thread % WIDTH;
    let frame = program.nodes[node].frame;
    var quarters = vec4f();
    for (var other = 0u; other < program.objects; other++) {
        let offset = (place(frame, other) - place(frame, site)) * TAP_SHARPNESS;
        let right = sigmoid(offset.x);
        let back = sigmoid(offset.y);
        let shares = vec4f(1.0 - right, right, 1.0 - right, right) * vec4f(1.0 - back, 1.0 - back, back, back);
        quarters += f32(other != site) * guidance(node, site, other) * shares * sh_map[other * WIDTH + channel];
    }
    let own = thread / WIDTH * TAPS * WIDTH;
    sh_taps[own + channel] = sh_map[site * WIDTH + channel];
    for (var quarter = 0u; quarter < 4u; quarter++) {
        sh_taps[own + (1u + quarter) * WIDTH + channel] = quarters[quarter];
    }
    workgroupBarrier();

    var sum = weights[taps.start + taps.inputs * WIDTH + channel];
    for (var i = 0u; i < taps.inputs; i++) {
        sum += sh_taps[own + i] * weights[taps.start + i * WIDTH + channel];
    }
    workgroupBarrier();
    return sum;
}
