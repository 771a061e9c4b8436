// A program, as a list of nodes with the root last. Each node says where its module's layers are.

struct Node {
    arity: u32,
    inputs: array<u32, 2>,
    // 0 if its window goes by the floor, 1 if by the camera's view.
    frame: u32,
    argument_count: u32,
    argument_rows: array<u32, 3>,
    merge: Layer,
    modulation: Layer,
    first: Layer,
    second: Layer,
}

struct Program {
    // How many objects the image has.
    objects: u32,
    length: u32,
    // 0 in the experiment that sets G to 1.
    is_guided: u32,
    // An experiment may overrule what one node selects. Otherwise the node is -1.
    forced_node: f32,
    forced_logits: array<f32, MAX_SITES>,
    nodes: array<Node, MAX_MODULES>,
}

// N. An empty image still has one site, which counts for nothing.
fn site_count() -> u32 {
    return max(program.objects, 1u);
}

// One entry of a node's argument: the sum of its module's embedding and its words'.
fn argument(node: u32, entry: u32) -> f32 {
    var sum = 0.0;
    for (var i = 0u; i < program.nodes[node].argument_count; i++) {
        sum += weights[ARGUMENT_EMBEDDINGS + program.nodes[node].argument_rows[i] * WIDTH + entry];
    }
    return sum;
}
