// CoSAtt's first half: each cell attends to the words, and scores how well it agrees with what it read.
// cells: [cells, width], words: [words, width] -> attended: [cells, width], salience: [cells, 2]
// One thread per cell. The salience is laid out as `summarize` wants its logits.

@group(0) @binding(0) var<uniform> word_count: u32;
@group(0) @binding(1) var<storage, read> cells: array<f32>;
@group(0) @binding(2) var<storage, read> words: array<f32>;
@group(0) @binding(3) var<storage, read_write> attended: array<f32>;
@group(0) @binding(4) var<storage, read_write> salience: array<vec2f>;

fn score(cell: u32, word: u32, width: u32) -> f32 {
    var sum = 0.0;
    for (var i = 0u; i < width; i++) {
        sum += cells[cell * width + i] * words[word * width + i];
    }
    return sum / sqrt(f32(width));
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = id.x;
    if cell >= arrayLength(&salience) {
        return;
    }
    let width = arrayLength(&cells) / arrayLength(&salience);
    var best = score(cell, 0u, width);
    for (var word = 1u; word < word_count; word++) {
        best = max(best, score(cell, word, width));
    }
    // A running mean: each word pulls it over by its share of the weight so far.
    var total = 0.0;
    var agreement = 0.0;
    for (var word = 0u; word < word_count; word++) {
        let own = score(cell, word, width);
        let weight = exp(max(own - best, -30.0));
        total += weight;
        agreement = mix(agreement, own, weight / total);
        for (var i = 0u; i < width; i++) {
            attended[cell * width + i] = mix(attended[cell * width + i], words[word * width + i], weight / total);
        }
    }
    salience[cell] = vec2f(agreement, 0.0);
}
