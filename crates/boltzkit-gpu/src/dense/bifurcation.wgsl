// Particles between walls, whose sides are the spins.

const POINT = 13u;
const WALL = 1 << POINT;
// A particle starts within an eighth of the way to its wall, and about as fast.
const START_BITS = POINT - 3u;

// By tile, then replica. The position is in the high half of a word and the velocity in the low.
@group(0) @binding(7) var<storage, read_write> particles: array<vec4<i32>>;
// Other threads are still reading the spins, so a step writes to a second copy.
@group(0) @binding(8) var<storage, read_write> next_spins: array<atomic<u32>>;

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
    let tile = index / call.replicas;
    let replica = index % call.replicas;
    let own = spins_in(spins[tile / 8u * call.replicas + replica], tile);
    let random = draws(tile, replica);
    let distance = vec4<i32>(random % (1u << START_BITS)) + 1;
    particles[index] = particle(own * distance, bitcast<vec4<i32>>(random) >> vec4(31u - START_BITS));
}

@compute @workgroup_size(GROUP_THREADS)
fn push(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let place = tile_and_quad(index);
    let fields = product(place.x, place.y, NO_BLOCK);
    let words = quad_words(place);
    for (var replica = 0u; replica < 4u; replica++) {
        let own = spins_in(words[replica], place.x);
        let field = fields[replica] + own_share(own);
        let before = particles[4u * index + replica];
        let from_middle = before >> vec4(16u);
        let spring = rounded_shift(from_middle * i32(call.level), POINT);
        let force = rounded_shift(field * call.gain, call.gain_shift) - spring;
        let velocity = ((before << vec4(16u)) >> vec4(16u)) + force;
        let position = from_middle + velocity;
        // A wall stops a particle dead.
        let kept = select(vec4(0), velocity, abs(position) <= vec4(WALL));
        particles[4u * index + replica] = particle(clamp(position, vec4(-WALL), vec4(WALL)), kept);

        // Eight threads share a word, and few of its bits change.
        let sides = dot(vec4<u32>(position >= vec4(0)) & vec4<u32>(own != vec4(0)), vec4(1u, 2u, 4u, 8u));
        let word = place.x / 8u * call.replicas + 4u * place.y + replica;
        let shift = 4u * (place.x % 8u);
        let changes = ((atomicLoad(&next_spins[word]) >> shift) ^ sides) & 15u;
        if changes != 0u {
            atomicXor(&next_spins[word], changes << shift);
        }
    }
}
