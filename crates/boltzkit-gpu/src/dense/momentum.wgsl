// Particles between walls, whose sides are the spins.

const POINT = 13u;
const WALL = 1 << POINT;
// A particle starts within an eighth of the way to its wall, and about as fast.
const START_BITS = POINT - 3u;

// By tile, then replica. The position is in the high half of a word and the velocity in the low.
@group(0) @binding(7) var<storage, read_write> particles: array<vec4<i32>>;

fn particle(position: vec4<i32>, velocity: vec4<i32>) -> vec4<i32> {
    return (position << vec4(16u)) | (velocity & vec4(0xffff));
}

fn rounded_shift(value: vec4<i32>, shift: u32) -> vec4<i32> {
    return (value + (1 << (shift - 1u))) >> vec4(shift);
}

// A thread has one tile of one replica.
@compute @workgroup_size(GROUP_THREADS)
fn launch(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let tile = index / call.shape.replicas;
    let replica = index % call.shape.replicas;
    let own = spins_in(spins[tile / 8u * call.shape.replicas + replica], tile);
    let random = draws(tile, replica);
    let distance = vec4<i32>(random % (1u << START_BITS)) + 1;
    particles[index] = particle(own * distance, bitcast<vec4<i32>>(random) >> vec4(31u - START_BITS));
}

@compute @workgroup_size(GROUP_THREADS)
fn push(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread_of(id) >= call.threads {
        return;
    }
    let place = tile_and_quad(thread_of(id));
    let fields = product(place.x, place.y, NO_BLOCK);
    let words = quad_words(place);
    for (var replica = 0u; replica < 4u; replica++) {
        let field = fields[replica] + own_share(spins_in(words[replica], place.x));
        let before = particles[4u * thread_of(id) + replica];
        let from_middle = before >> vec4(16u);
        let spring = rounded_shift(from_middle * i32(call.level), POINT);
        let force = rounded_shift(field * call.shape.gain, call.shape.gain_shift) - spring;
        let velocity = ((before << vec4(16u)) >> vec4(16u)) + force;
        let position = from_middle + velocity;
        // A wall stops a particle dead.
        let kept = select(vec4(0), velocity, abs(position) <= vec4(WALL));
        particles[4u * thread_of(id) + replica] = particle(clamp(position, vec4(-WALL), vec4(WALL)), kept);
    }
}

// A thread gathers one word of one replica.
@compute @workgroup_size(GROUP_THREADS)
fn take_sides(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let first = index / call.shape.replicas * 8u;
    let last = (call.shape.units - 1u) / 4u;
    var word = 0u;
    for (var step = 0u; step < 8u; step++) {
        let held = particles[min(first + step, last) * call.shape.replicas + index % call.shape.replicas];
        let is_unit = 4u * (first + step) + PARTS < vec4(call.shape.units);
        word |= dot(vec4<u32>(held >= vec4(0)) & vec4<u32>(is_unit), vec4(1u, 2u, 4u, 8u)) << (4u * step);
    }
    spins[index] = word;
}
