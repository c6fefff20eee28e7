// The product of a dense network's weights and its replicas' states. A state is words of 32 units.
// A tile is four units, one in each part of a vector, and a quad is four replicas.

struct Tile {
    // The field if every bit of the row agreed with the state.
    floor: vec4<i32>,
    bias: vec4<i32>,
    // The magnitudes of the weights, and twice that of the bias.
    reach: vec4<i32>,
    // The weights among its own units.
    within: array<vec4<i32>, 4>,
}

const PARTS = vec4(0u, 1u, 2u, 3u);
const NO_BLOCK = 0xffffffffu;

// By word, then replica. It is bound as one or the other of these two.
@group(0) @binding(3) var<storage, read> quad_spins: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> spins: array<u32>;
// By tile, then plane, then word.
@group(0) @binding(4) var<storage, read> weights: array<vec4<u32>>;
@group(0) @binding(5) var<storage, read> tiles: array<Tile>;

fn worth(plane: u32) -> u32 {
    return select(max((1u << plane) / 2u, 1u), 2u, call.planes == 1u);
}

fn draws(tile: u32, stream: u32) -> vec4<u32> {
    let units = 4u * tile + PARTS;
    return vec4(draw(units.x, stream), draw(units.y, stream), draw(units.z, stream), draw(units.w, stream));
}

// The spins of a tile, from the word that holds them. They are 0 past the last unit.
fn spins_in(word: u32, tile: u32) -> vec4<i32> {
    let units = 4u * tile + PARTS;
    let signs = 2 * vec4<i32>((vec4(word) >> (units % 32u)) & vec4(1u)) - 1;
    return select(vec4(0), signs, units < vec4(call.units));
}

// One plane has no code for 0, so each unit's weight to itself is then −1. This takes that back.
fn own_share(own: vec4<i32>) -> vec4<i32> {
    return own * i32(call.planes == 1u);
}

// For each replica of a quad, the tile's floor less its disagreements in all blocks but one.
fn product(tile: u32, quad: u32, skipped_block: u32) -> array<vec4<i32>, 4> {
    let quads = call.replicas / 4u;
    let floor = bitcast<vec4<u32>>(tiles[tile].floor);
    var fields = array(floor, floor, floor, floor);
    for (var plane = 0u; plane < call.planes; plane++) {
        let row = (tile * call.planes + plane) * call.words;
        // Counting bits is slow, so a full adder first turns two words into one of carries.
        var ones = array<vec4<u32>, 4>();
        var twos = array<vec4<u32>, 4>();
        for (var word = 0u; word < call.words; word += 4u) {
            if word / 4u == skipped_block {
                continue;
            }
            let row_0 = weights[row + word];
            let row_1 = weights[row + word + 1u];
            let row_2 = weights[row + word + 2u];
            let row_3 = weights[row + word + 3u];
            let state_0 = quad_spins[word * quads + quad];
            let state_1 = quad_spins[(word + 1u) * quads + quad];
            let state_2 = quad_spins[(word + 2u) * quads + quad];
            let state_3 = quad_spins[(word + 3u) * quads + quad];
            for (var replica = 0u; replica < 4u; replica++) {
                let a = row_0 ^ vec4(state_0[replica]);
                let b = row_1 ^ vec4(state_1[replica]);
                let c = row_2 ^ vec4(state_2[replica]);
                let d = row_3 ^ vec4(state_3[replica]);
                let middle = ones[replica] ^ a ^ b;
                twos[replica] += countOneBits(majority(ones[replica], a, b)) + countOneBits(majority(middle, c, d));
                ones[replica] = middle ^ c ^ d;
            }
        }
        for (var replica = 0u; replica < 4u; replica++) {
            fields[replica] -= worth(plane) * (2u * twos[replica] + countOneBits(ones[replica]));
        }
    }
    return array(
        bitcast<vec4<i32>>(fields[0]), bitcast<vec4<i32>>(fields[1]),
        bitcast<vec4<i32>>(fields[2]), bitcast<vec4<i32>>(fields[3]),
    );
}

// The tile and the quad of a thread that takes a product.
fn tile_and_quad(index: u32) -> vec2<u32> {
    let quads = call.replicas / 4u;
    return vec2(call.first + index / quads, index % quads);
}

fn quad_words(place: vec2<u32>) -> vec4<u32> {
    return quad_spins[place.x / 8u * (call.replicas / 4u) + place.y];
}

@compute @workgroup_size(GROUP_THREADS)
fn measure(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_of(id) >= call.threads {
        return;
    }
    let place = tile_and_quad(thread_of(id));
    let fields = product(place.x, place.y, NO_BLOCK);
    let words = quad_words(place);
    for (var replica = 0u; replica < 4u; replica++) {
        let own = spins_in(words[replica], place.x);
        let broken = (tiles[place.x].reach - own * (fields[replica] + own_share(own) + tiles[place.x].bias)) / 2;
        add_to_total(4u * place.y + replica, u32(dot(broken, vec4(1))));
    }
}

// A thread gathers one word of one replica.
@compute @workgroup_size(GROUP_THREADS)
fn receive(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let replica = index % call.replicas;
    let first = index / call.replicas * 32u;
    var word = 0u;
    for (var unit = first; unit < min(first + 32u, call.units); unit++) {
        let lanes = packed_states[2u * (replica / 64u * call.units + unit) + replica / 32u % 2u];
        word |= ((lanes >> (replica % 32u)) & 1u) << (unit - first);
    }
    spins[index] = word;
}

// A thread gathers one unit of 32 replicas.
@compute @workgroup_size(GROUP_THREADS)
fn send(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let unit = index / 2u % call.units;
    let first = 64u * (call.first + index / 2u / call.units) + 32u * (index % 2u);
    var lanes = 0u;
    for (var lane = 0u; lane < 32u; lane++) {
        lanes |= ((spins[unit / 32u * call.replicas + first + lane] >> (unit % 32u)) & 1u) << lane;
    }
    packed_states[index] = lanes;
}
