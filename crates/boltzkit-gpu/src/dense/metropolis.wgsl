// Updates a block of 128 units one after another. The rest of the network stands still meanwhile,
// so its share of their fields, which is nearly all the work, is found first and in parallel.

// By tile of the block, then replica.
@group(0) @binding(7) var<storage, read_write> outer_fields: array<vec4<i32>>;

@compute @workgroup_size(GROUP_THREADS)
fn gather(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_of(id) >= call.threads {
        return;
    }
    let place = tile_and_quad(thread_of(id));
    let fields = product(place.x, place.y, call.first / 32u);
    for (var replica = 0u; replica < 4u; replica++) {
        outer_fields[4u * thread_of(id) + replica] = fields[replica];
    }
}

// A thread has one replica.
@compute @workgroup_size(GROUP_THREADS)
fn walk(@builtin(global_invocation_id) id: vec3<u32>) {
    let replica = thread_of(id);
    if replica >= call.threads {
        return;
    }
    let first_word = call.first / 8u;
    let places = (first_word + PARTS) * call.replicas + replica;
    var block = vec4(spins[places.x], spins[places.y], spins[places.z], spins[places.w]);
    let end = min(call.first + 32u, (call.units + 3u) / 4u);
    for (var tile = call.first; tile < end; tile++) {
        var disagreements = vec4(0u);
        for (var plane = 0u; plane < call.planes; plane++) {
            let row = (tile * call.planes + plane) * call.words + first_word;
            for (var word = 0u; word < 4u; word++) {
                disagreements += worth(plane) * countOneBits(weights[row + word] ^ vec4(block[word]));
            }
        }
        let holder = PARTS == vec4(tile / 8u % 4u);
        let own = spins_in(dot(block, vec4<u32>(holder)), tile);
        let outer = bitcast<vec4<u32>>(outer_fields[(tile - call.first) * call.replicas + replica]);
        var fields = bitcast<vec4<i32>>(outer - disagreements) + own_share(own);

        let random = draws(tile, replica / QUANTILES);
        let bounds = vec4<i32>(bound(quantiles_at(random + replica), call.level));
        var flips = 0u;
        for (var part = 0u; part < 4u; part++) {
            let flipped = select(0, own[part], own[part] * fields[part] < bounds[part]);
            fields -= 2 * flipped * tiles[tile].within[part];
            flips |= u32(flipped != 0) << part;
        }
        block ^= vec4<u32>(holder) * (flips << (4u * (tile % 8u)));
    }
    for (var word = 0u; word < 4u; word++) {
        spins[places[word]] = block[word];
    }
}
