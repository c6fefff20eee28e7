// Bit-sliced Metropolis. A thread has one site of a column of 128 replicas, one bit each, and does
// its sums as a circuit would: a number is an array of vectors, one for each of its bits.
//
// Let R be the sum of the magnitudes of a site's terms, and U that of the terms that its spin
// breaks. Spin times field is then R − 2U, and the spin flips if 2U + bound > R.

struct Site {
    first_link: u32,
    end_link: u32,
    reach: u32,
    bias: i32,
}

// Neighbouring threads have neighbouring columns, so they read the same links and adjacent spins.
@group(0) @binding(3) var<storage, read_write> spins: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read> sites: array<Site>;
// Four sites, with the top bit set where the weight is negative. If IS_WEIGHTED, four magnitudes follow.
@group(0) @binding(5) var<storage, read> links: array<vec4<u32>>;
// Each sweep's bounds: by slot, then bit, then entry.
@group(0) @binding(6) var<storage, read_write> tables: array<vec4<u32>>;
@group(0) @binding(7) var<storage, read> levels: array<u32>;

// A sum. Its bit TOP is never cleared, so it says that the sum has outgrown the bits below.
var<private> tally: array<vec4<u32>, TOP + 1u>;

fn columns() -> u32 {
    return call.replicas / 128u;
}

// All ones if `bit` is set in `value`.
fn spread(value: u32, bit: u32) -> vec4<u32> {
    return vec4(0u - ((value >> bit) & 1u));
}

fn add(replicas: vec4<u32>, magnitude: u32) {
    var carry = vec4(0u);
    for (var bit = 0u; bit < TOP; bit++) {
        let addend = replicas & spread(magnitude, bit);
        let before = tally[bit];
        tally[bit] = before ^ addend ^ carry;
        carry = majority(before, addend, carry);
    }
    tally[TOP] |= carry | (replicas & spread(magnitude, TOP));
}

// Adds 1 for each of four masks, with three full adders and one run of carries.
fn count(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>, d: vec4<u32>) {
    let ones = tally[0] ^ a ^ b;
    let early = majority(tally[0], a, b);
    let late = majority(ones, c, d);
    var carry = majority(tally[1], early, late);
    tally[0] = ones ^ c ^ d;
    tally[1] ^= early ^ late;
    for (var bit = 2u; bit < TOP; bit++) {
        let before = tally[bit];
        tally[bit] = before ^ carry;
        carry &= before;
    }
    tally[TOP] |= carry;
}

fn broken(own: vec4<u32>, link: u32, column: u32) -> vec4<u32> {
    return own ^ spins[(link & 0x7fffffffu) * columns() + column] ^ spread(link, 31u);
}

fn add_broken(site: Site, own: vec4<u32>, column: u32, bias_copies: u32) {
    for (var group = site.first_link; group < site.end_link; group += select(1u, 2u, IS_WEIGHTED)) {
        let others = links[group];
        let a = broken(own, others.x, column);
        let b = broken(own, others.y, column);
        let c = broken(own, others.z, column);
        let d = broken(own, others.w, column);
        if IS_WEIGHTED {
            let magnitudes = links[group + 1u];
            add(a, magnitudes.x);
            add(b, magnitudes.y);
            add(c, magnitudes.z);
            add(d, magnitudes.w);
        } else {
            count(a, b, c, d);
        }
    }
    if IS_BIASED {
        add(own ^ spread(u32(site.bias > 0), 0u), u32(abs(site.bias)) * bias_copies);
    }
}

// Word `w` of an entry holds the bounds of the 32 quantiles from 32·(entry + 32·w).
@compute @workgroup_size(GROUP_THREADS)
fn tabulate(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let bit = index / ENTRIES % FIELD_BITS;
    let level = levels[index / ENTRIES / FIELD_BITS];
    let firsts = 32u * (index % ENTRIES + vec4(0u, 32u, 64u, 96u));
    var entry = vec4(0u);
    for (var lane = 0u; lane < 32u; lane++) {
        let bounds = min(bound(quantiles_at(firsts + lane), level), vec4((1u << FIELD_BITS) - 1u));
        entry |= ((bounds >> vec4(bit)) & vec4(1u)) << vec4(lane);
    }
    tables[index] = entry;
}

fn rotated(words: vec4<u32>, turn: u32) -> vec4<u32> {
    return (words >> vec4(turn)) | (words << vec4((32u - turn) % 32u));
}

@compute @workgroup_size(GROUP_THREADS)
fn flip(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let place = call.first * columns() + index;
    let number = place / columns();
    let column = place - number * columns();
    let site = sites[number];
    let own = spins[place];

    let random = draw(number, column / 32u);
    let entry = call.slot * FIELD_BITS * ENTRIES + (random + column % 32u) % ENTRIES;
    let turn = random >> 27u;
    // The tally is U plus half the bound, and the bound's lowest bit is compared apart.
    for (var bit = 0u; bit < TOP; bit++) {
        tally[bit] = rotated(tables[entry + (bit + 1u) * ENTRIES], turn);
    }
    add_broken(site, own, column, 1u);
    var above = rotated(tables[entry], turn) & ~spread(site.reach, 0u);
    for (var bit = 0u; bit < TOP; bit++) {
        above = majority(tally[bit], ~spread(site.reach, bit + 1u), above);
    }
    spins[place] = own ^ (above | tally[TOP]);
}

// A broken term costs twice its magnitude. A link is met from both its ends, and a bias only once.
@compute @workgroup_size(GROUP_THREADS)
fn measure(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = thread_of(id);
    if index >= call.threads {
        return;
    }
    let column = index % columns();
    let first = index / columns() * call.measured_sites;
    let end = min(first + call.measured_sites, call.units);
    for (var number = first; number < end; number++) {
        add_broken(sites[number], spins[number * columns() + column], column, 2u);
    }
    for (var lane = 0u; lane < 32u; lane++) {
        var sums = vec4(0u);
        for (var bit = 0u; bit < TOP; bit++) {
            sums |= ((tally[bit] >> vec4(lane)) & vec4(1u)) << vec4(bit);
        }
        for (var word = 0u; word < 4u; word++) {
            add_to_total(128u * column + 32u * word + lane, sums[word]);
        }
    }
}
