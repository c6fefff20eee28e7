// Moves words of 32 replicas between the host's order and the sweep's. A thread moves one.

@group(0) @binding(3) var<storage, read_write> spins: array<u32>;
@group(0) @binding(4) var<storage, read> units: array<u32>;

// A word's place in the packed state, whose first plane is `call.first`, and among the spins.
fn places(index: u32) -> vec2<u32> {
    let half = index % 2u;
    let site = index / 2u % call.units;
    let plane = index / 2u / call.units;
    let word = 2u * (call.first + plane) + half;
    return vec2(2u * (plane * call.units + units[site]) + half, site * (call.replicas / 32u) + word);
}

@compute @workgroup_size(GROUP_THREADS)
fn receive(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_of(id) < call.threads {
        let place = places(thread_of(id));
        spins[place.y] = packed_states[place.x];
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn send(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_of(id) < call.threads {
        let place = places(thread_of(id));
        packed_states[place.x] = spins[place.y];
    }
}
