// How many selected objects have each attribute value, and how that is shown to a classifier.
// A model without a tally has a TALLY_CODE of zero.

var<workgroup> sh_tally: array<f32, VALUES>;

// Fills `sh_tally`, from the mean of `count` objects in `sh_input`. Every thread must call it.
fn take_tally(thread: u32, count: f32) {
    if thread < TALLY.outputs {
        sh_tally[thread] = count * affine(TALLY, thread);
    }
    workgroupBarrier();
}

// For an attribute's k-th value: are more than k of its values present?
fn exceeds_in_kinds(value: u32) -> f32 {
    let start = u32(weights[ATTRIBUTE_RANGES + 2u * value]);
    var kinds = 0.0;
    for (var rival = start; rival < u32(weights[ATTRIBUTE_RANGES + 2u * value + 1u]); rival++) {
        kinds += sigmoid((sh_tally[rival] - 0.5) * PRESENCE_SHARPNESS);
    }
    return exceeds(kinds, f32(value - start) + 0.5);
}

// `sides` are the counts of a question's two sides.
fn tally_code(entry: u32, count: f32, sides: vec2f) -> f32 {
    let value = entry % VALUES;
    if entry < VALUES {
        return 0.5 * sh_tally[value];
    } else if entry < 4u * VALUES {
        return exceeds(sh_tally[value], f32(entry / VALUES) - 0.5);
    } else if entry < 5u * VALUES {
        return exceeds_in_kinds(value);
    }
    let past = entry - 5u * VALUES;
    if past < 3u * COUNT_CODE {
        let counts = vec3f(count, abs(sides.x - sides.y), sides.x + sides.y);
        return count_code(counts[past / COUNT_CODE], past % COUNT_CODE);
    }
    return exceeds(sides[min(past - 3u * COUNT_CODE, 1u)], 0.5);
}
